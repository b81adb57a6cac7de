#include "server/http_session.h"

#include <poll.h>

#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <utility>

#include "report/json.h"
#include "server/http_classify.h"

namespace semscene {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

// Longer than load balancers keep an idle connection, so that they are the ones to close it.
constexpr auto kIdleTime = std::chrono::seconds(75);
constexpr auto kTimeToSpeak = std::chrono::seconds(10);
constexpr auto kTimeToRead = std::chrono::seconds(30);
constexpr size_t kMaxHeadBytes = size_t{16} << 10;
constexpr size_t kBufferBytes = size_t{64} << 10;
constexpr char kTlsHandshakeByte = 0x16;

HttpReply ReadErrorReply(boost::system::error_code error) {
  if (error == http::error::body_limit) return ErrorReply(RequestTooLarge(kMaxRequestBytes), 413);
  if (error == http::error::header_limit) {
    return ErrorReply(InvalidInput("the headers are over {} KB", kMaxHeadBytes >> 10), 431);
  }
  if (error.category() != make_error_code(http::error::bad_version).category() ||
      error == http::error::partial_message) {
    return ErrorReply({ErrorCode::kCancelled, "the request broke off"}, 400);
  }
  return ErrorReply(InvalidInput("the request is not HTTP/1.1: {}", error.message()));
}

}  // namespace

HttpSession::HttpSession(HttpContext& context, asio::ip::tcp::socket socket,
                         const std::string& peer)
    : context_(context),
      stream_{std::move(socket)},
      link_(std::make_shared<Connection>(stream_.socket.native_handle(), peer)),
      deadline_(opened_ + kTimeToSpeak),
      buffer_(kBufferBytes) {}

void HttpSession::Start() {
  if (!context_.access.uses_tls()) return ReadHead({});
  stream_.socket.async_wait(asio::socket_base::wait_read, Then(&HttpSession::OnFirstByte));
}

void HttpSession::OnFirstByte(ErrorNumber error) {
  // A caller without TLS may still use the probes, and is told why nothing else works.
  char first = 0;
  recv(link_->socket, &first, 1, MSG_PEEK | MSG_DONTWAIT);
  if (first != kTlsHandshakeByte) return ReadHead(error);
  stream_.tls.emplace(stream_.socket, SSL_new(context_.access.tls()->context.get()));
  stream_.tls->async_handshake(asio::ssl::stream_base::server, Then(&HttpSession::ReadHead));
}

void HttpSession::ReadHead(ErrorNumber error) {
  if (error) return;
  if (stream_.tls) {
    // A certificate that fails the check fails the handshake.
    security_ = {.encrypted = true,
                 .certified = SSL_get0_peer_certificate(stream_.tls->native_handle()) != nullptr};
  }
  idle_ = true;
  phase_began_ = Clock::now();
  deadline_ = phase_began_ + kIdleTime;
  parser_.emplace();
  parser_->header_limit(kMaxHeadBytes);
  parser_->body_limit(kMaxRequestBytes);
  http::async_read_header(stream_, buffer_, *parser_, Then(&HttpSession::OnHead));
}

void HttpSession::OnHead(ErrorNumber error) {
  if (error && !parser_->got_some()) return;
  idle_ = false;
  const HttpHead& head = parser_->get();
  Begin(link_, head[kRequestIdHeader]);
  if (error) return Send(ReadErrorReply(error));
  try {
    if (const auto reply = context_.routes.Answer(head, security_)) return Send(*reply);
    request_ = RequestFromQuery(head.target());
    context_.service.models().Find(request_->model());
  } catch (const std::exception& failure) {
    return Send(ErrorReply(AsError(failure)));
  }
  if (!context_.service.Admit(shared_from_this(), parser_->content_length().value_or(0))) return;
  if (!boost::beast::iequals(head["Expect"], "100-continue")) return ReadBody({});
  output_ = "HTTP/1.1 100 Continue\r\n\r\n";
  asio::async_write(stream_, asio::buffer(output_), Then(&HttpSession::ReadBody));
}

void HttpSession::ReadBody(ErrorNumber error) {
  if (error) return;
  phase_began_ = Clock::now();
  deadline_ = Clock::time_point::max();  // Uploads keeps the time from here.
  reading_body_ = true;
  buffer_.reserve(kBufferBytes);  // Beast reads no more at a time than the buffer's capacity.
  context_.service.uploads().Begin(shared_from_this(), kMaxRequestBytes, /*may_idle=*/false);
  parser_->eager(true);
  OnBody({});
}

void HttpSession::Refuse(const Error& error) {
  asio::post(stream_.get_executor(), [self = shared_from_this(), error] {
    if (!self->reading_body_) return self->Send(ErrorReply(error));
    self->refusal_ = error;
    self->stream_.socket.cancel();
    // A read that was between two of its steps goes on, and may never get another byte.
    self->deadline_ = Clock::now() + std::chrono::seconds(1);
  });
}

void HttpSession::OnBody(ErrorNumber error) {
  Uploads& uploads = context_.service.uploads();
  bool is_out_of_memory = false;
  if (!error && !refusal_ && !parser_->is_done()) {
    if (uploads.SetHttpUploadBytes(*link_, buffer_.capacity() + parser_->get().body().capacity())) {
      return http::async_read_some(stream_, buffer_, *parser_, Then(&HttpSession::OnBody));
    }
    is_out_of_memory = true;
  }
  reading_body_ = false;
  if (!parser_->is_done()) buffer_.clear();  // The connection will be closed.
  buffer_.shrink_to_fit();
  uploads.SetHttpUploadBytes(*link_, 0);
  if (!uploads.End(*this, 0)) {
    if (refusal_) Send(ErrorReply(*refusal_));  // Or else Refuse() is about to.
    return;
  }
  if (is_out_of_memory) return Send(ErrorReply(OutOfRequestMemory()));
  if (error) return Send(ReadErrorReply(error));
  context_.service.metrics().Time(Metrics::kReceive, Clock::now() - phase_began_);
  try {
    Classify();
  } catch (const std::exception& failure) {
    Send(ErrorReply(AsError(failure)));
  }
}

void HttpSession::Classify() {
  Service& service = context_.service;
  auto& message = parser_->get();
  hold_ = service.Accept(*this, message.body().size());
  request_->set_image(ImageFromBody(std::move(message.body()), message["Content-Type"]));
  phase_began_ = Clock::now();
  service.Submit(*this, link_.get(), service.models().Find(request_->model()), *request_,
                 [self = shared_from_this()](const v1::ClassifyResponse& answer) mutable {
                   // The session must end on its own thread, so the worker keeps no hold on it.
                   const auto executor = self->stream_.get_executor();
                   HttpReply reply = self->ReplyTo(answer);
                   asio::post(executor, [session = std::move(self), reply = std::move(reply)] {
                     session->Send(reply);
                   });
                 });
}

HttpReply HttpSession::ReplyTo(const v1::ClassifyResponse& answer) const try {
  if (!answer.has_error()) return {.body = ToJson(answer)};
  const Error error = FailureOf(answer);
  if (error.code() != ErrorCode::kInvalidInput) return ErrorReply(error);
  return ErrorReply(InvalidInput("{}{}", error.what(),
                                 CurlHint(request_->image(), parser_->get()["Content-Type"])),
                    request_->image().size() > kMaxImageBytes ? 413 : 400);
} catch (const std::exception& failure) {
  return ErrorReply(AsError(failure));
}

std::optional<Error> HttpSession::Abandoned() const {
  // Some callers close their sending side and then wait, so only a long wait is worth a look.
  if (Clock::now() - phase_began_ < std::chrono::milliseconds(100)) return std::nullopt;
  pollfd state{.fd = link_->socket, .events = POLLRDHUP};
  if (poll(&state, 1, 0) <= 0) return std::nullopt;
  return Error(ErrorCode::kCancelled, "the caller closed the connection");
}

void HttpSession::Send(const HttpReply& reply) {
  const Clock::time_point now = Clock::now();
  const HttpHead& head = parser_->get();
  Record(context_.routes.Record(head), reply.error ? static_cast<int>(reply.error->code()) : 0,
         reply.error ? reply.error->what() : "");
  keep_alive_ = parser_->is_done() && parser_->keep_alive() && now - opened_ < context_.max_age &&
                !context_.service.draining.stop_requested();
  output_ = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nX-Request-Id: {}\r\n{}\r\n",
      reply.status, std::string_view(obsolete_reason(http::int_to_status(reply.status))),
      reply.content_type, reply.body.size(), keep_alive_ ? "keep-alive" : "close", RequestId(),
      reply.headers);
  if (head.method() != http::verb::head) output_ += reply.body;
  context_.service.uploads().DiscardReceivedBytes(*link_);
  parser_.reset();
  request_.reset();
  hold_.reset();
  refusal_.reset();
  deadline_ = now + kTimeToRead;
  asio::async_write(stream_, asio::buffer(output_), Then(&HttpSession::OnSent));
}

void HttpSession::OnSent(ErrorNumber error) {
  std::string().swap(output_);
  if (keep_alive_ || error) return ReadHead(error);
  // Closing with bytes unread would reset the connection, and the caller might lose the reply.
  std::ignore = stream_.socket.shutdown(asio::socket_base::shutdown_send, error);
  idle_ = true;
  phase_began_ = Clock::now();
  deadline_ = phase_began_ + kTimeToSpeak;
  Linger(error);
}

void HttpSession::Linger(ErrorNumber error) {
  if (error) return;
  thread_local std::array<char, kBufferBytes> discard_buffer;
  stream_.socket.async_read_some(asio::buffer(discard_buffer), Then(&HttpSession::Linger));
}

bool HttpSession::CloseIfIdle() {
  if (!idle_ || Clock::now() - phase_began_ < std::chrono::seconds(1)) return false;
  shutdown(link_->socket, SHUT_RDWR);
  return true;
}

void HttpSession::Check(Clock::time_point now) {
  // One that has just been answered gets a moment to read that, or to call again and hear why not.
  const bool unwanted = idle_ && context_.service.stopping.stop_requested() &&
                        now - phase_began_ > std::chrono::milliseconds(200);
  if (now >= deadline_ || unwanted) {
    shutdown(link_->socket, SHUT_RDWR);
  } else if (idle_ && parser_ && parser_->got_some()) {
    deadline_ = std::min(deadline_, now + kTimeToSpeak);
  }
}

}  // namespace semscene
