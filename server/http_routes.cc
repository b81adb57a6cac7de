#include "server/http_routes.h"

#include <absl/strings/escaping.h>
#include <arpa/inet.h>

#include <nlohmann/json.hpp>

#include "base/sha256.h"
#include "base/text.h"
#include "report/json.h"
#include "report/web_page.h"

namespace semscene {
namespace {

constexpr char kPlainText[] = "text/plain; charset=utf-8";
constexpr char kOtherPaths[] = "other";

int HttpStatus(ErrorCode code) {
  switch (code) {
    case ErrorCode::kCancelled:
      return 499;
    case ErrorCode::kInvalidInput:
      return 400;
    case ErrorCode::kTimedOut:
      return 408;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kForbidden:
      return 403;
    case ErrorCode::kOverloaded:
      return 429;
    case ErrorCode::kUnavailable:
      return 503;
    case ErrorCode::kUnauthenticated:
      return 401;
    default:
      return 500;
  }
}

std::string_view PathOf(const HttpHead& head) {
  const std::string_view target = head.target();
  return target.substr(0, target.find('?'));
}

// Only the page's own scripts may run, and they may talk only to this server.
HttpReply PageReply() {
  HttpReply reply{.body = WebPage(), .content_type = "text/html; charset=utf-8"};
  const std::string_view page = reply.body;
  std::string scripts;
  for (size_t at = 0; (at = page.find("<script", at)) != std::string_view::npos;) {
    const size_t start = page.find('>', at) + 1;
    at = page.find("</script", start);
    scripts +=
        fmt::format(" 'sha256-{}'", absl::Base64Escape(Sha256(page.substr(start, at - start))));
  }
  reply.headers = fmt::format(
      "Content-Security-Policy: default-src 'none'; script-src{}; style-src 'unsafe-inline'; "
      "img-src data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'\r\n",
      scripts);
  return reply;
}

// A stranger's web site can point its own name at 127.0.0.1, but it cannot use one of these.
bool IsLocalName(std::string_view host) {
  if (host.starts_with('[')) return true;
  const std::string name = AsciiLowerCase(host.substr(0, host.find(':')));
  in_addr ignored{};
  return name.empty() || name == "localhost" || name.ends_with(".localhost") ||
         inet_pton(AF_INET, name.c_str(), &ignored) == 1;
}

bool IsFromAnotherSite(const HttpHead& head) {
  const std::string_view origin = head["Origin"];
  // Browsers say this themselves, and it holds even behind a proxy that changes Host.
  if (origin.empty() || head["Sec-Fetch-Site"] == "same-origin") return false;
  return !AsciiLowerCase(origin).ends_with("://" + AsciiLowerCase(head["Host"]));
}

}  // namespace

HttpReply ErrorReply(const Error& error, int status) {
  const nlohmann::json json = {
      {"error", {{"code", static_cast<int>(error.code())}, {"message", Printable(error.what())}}}};
  HttpReply reply{.status = status != 0 ? status : HttpStatus(error.code()),
                  .body = json.dump() + '\n',
                  .error = error};
  if (reply.status == 401) reply.headers = "WWW-Authenticate: Bearer\r\n";
  if (reply.status == 429 || reply.status == 503) reply.headers = "Retry-After: 1\r\n";
  return reply;
}

HttpRoutes::HttpRoutes(Service& service, const Access& access)
    : service_(service), access_(access), page_(PageReply()) {
  for (const char* path :
       {"/", "/v1/classify", "/v1/models", "/metrics", "/healthz", "/readyz", kOtherPaths}) {
    records_.try_emplace(path, service.metrics(), path);
  }
}

MethodRecord& HttpRoutes::Record(const HttpHead& head) {
  const auto found = records_.find(PathOf(head));
  return found != records_.end() ? found->second : records_.at(kOtherPaths);
}

std::optional<HttpReply> HttpRoutes::Answer(const HttpHead& head, HttpSecurity security) const {
  using boost::beast::http::verb;
  const std::string_view path = PathOf(head);
  const bool is_get = head.method() == verb::get || head.method() == verb::head;
  if (is_get && (path == "/healthz" || path == "/readyz")) {
    if (path == "/readyz" && service_.draining.stop_requested()) return ErrorReply(ShuttingDown());
    return HttpReply{.body = "ok\n", .content_type = kPlainText};
  }
  // The page holds nothing of this server's, and it is what asks a person for the token.
  if (auto refusal = CheckCaller(head, security, /*needs_token=*/path != "/")) return refusal;

  if (!path.starts_with('/') || !records_.contains(path)) {
    return ErrorReply(
        {ErrorCode::kNotFound, "there is no such path; try POST /v1/classify or GET /v1/models"});
  }
  const bool classify = path == "/v1/classify";
  if (classify ? head.method() != verb::post : !is_get) {
    HttpReply reply = ErrorReply(
        InvalidInput("use {}", classify ? "POST, as in curl --data-binary @photo.jpg URL" : "GET"),
        405);
    reply.headers = classify ? "Allow: POST\r\n" : "Allow: GET, HEAD\r\n";
    return reply;
  }
  if (path == "/") return page_;
  if (path == "/v1/models") return HttpReply{.body = ToJson(service_.models().List())};
  if (path == "/metrics") {
    return HttpReply{.body = service_.MetricsText(),
                     .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (const std::string_view coding = head["Content-Encoding"];
      !coding.empty() && coding != "identity") {
    return ErrorReply(InvalidInput("send the image as it is, with no Content-Encoding"), 415);
  }
  return std::nullopt;
}

std::optional<HttpReply> HttpRoutes::CheckCaller(const HttpHead& head, HttpSecurity security,
                                                 bool needs_token) const {
  const auto forbid = [](const char* why) {
    return ErrorReply({ErrorCode::kForbidden, "{}", why});
  };
  if (access_.uses_tls() && !security.encrypted)
    return forbid("this port speaks TLS; use https://");
  if (access_.needs_certificate() && !security.certified) {
    return forbid("this server needs a client certificate");
  }
  if (access_.local_only() && !IsLocalName(head["Host"])) {
    return forbid(
        "this server answers only to localhost; behind a proxy, start it with --token-file or "
        "--allow-anonymous");
  }
  // A browser adds a client certificate, or its place on the network, to any site's request.
  if (!access_.needs_token() && IsFromAnotherSite(head)) {
    return forbid("a page on another site may not call this server");
  }
  const auto refusal = needs_token ? access_.CheckToken(head["Authorization"]) : std::nullopt;
  if (refusal) return ErrorReply(*refusal);
  return std::nullopt;
}

}  // namespace semscene
