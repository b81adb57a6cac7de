#pragma once

#include <atomic>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <memory>
#include <optional>

#include "server/http_body.h"
#include "server/http_routes.h"
#include "server/http_stream.h"

namespace semscene {

// What all of a port's connections share.
struct HttpContext {
  Service& service;
  const Access& access;
  HttpRoutes routes;
  Clock::duration max_age;
};

// One HTTP connection, which is one call after another. Apart from what Call declares, everything
// runs on the thread of the socket's executor. A pending operation keeps it alive.
class HttpSession final : public Call, public std::enable_shared_from_this<HttpSession> {
 public:
  HttpSession(HttpContext& context, boost::asio::ip::tcp::socket socket, const std::string& peer);

  void Start();

  // Closes the connection if its caller is overdue, or it is idle and the server is stopping.
  void Check(Clock::time_point now);

  // Closes the connection, and returns true, if it has had no request in progress for a second.
  bool CloseIfIdle();

  std::optional<Error> Abandoned() const override;
  void Refuse(const Error& error) override;

 private:
  using ErrorNumber = boost::system::error_code;

  // A completion handler that calls `step` with the operation's error.
  auto Then(void (HttpSession::*step)(ErrorNumber)) {
    return
        [self = shared_from_this(), step](ErrorNumber error, auto...) { ((*self).*step)(error); };
  }

  void OnFirstByte(ErrorNumber error);
  void ReadHead(ErrorNumber error);
  void OnHead(ErrorNumber error);
  void ReadBody(ErrorNumber error);
  void OnBody(ErrorNumber error);
  void Classify();
  HttpReply ReplyTo(const v1::ClassifyResponse& answer) const;
  void Send(const HttpReply& reply);
  void OnSent(ErrorNumber error);
  void Linger(ErrorNumber error);

  HttpContext& context_;
  HttpStream stream_;
  HttpSecurity security_;
  std::shared_ptr<Connection> link_;
  Clock::time_point opened_ = Clock::now();
  Clock::time_point deadline_;
  Clock::time_point phase_began_ = opened_;
  boost::beast::flat_buffer buffer_;
  std::optional<boost::beast::http::request_parser<GrowingStringBody>> parser_;
  std::optional<v1::ClassifyRequest> request_;
  RequestMemory::Hold hold_;
  std::optional<Error> refusal_;
  bool reading_body_ = false;
  bool idle_ = true;
  bool keep_alive_ = false;
  std::string output_;
};

}  // namespace semscene
