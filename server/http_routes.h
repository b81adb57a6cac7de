// What the HTTP port answers, apart from how the bytes travel.
#pragma once

#include <boost/beast/http/message.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "server/access.h"
#include "server/call.h"
#include "server/service.h"

namespace semscene {

using HttpHead = boost::beast::http::request_header<>;

struct HttpReply {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
  std::string headers;  // Further lines, each with its line end.
  std::optional<Error> error;
};

// With the status that goes with the error's code, unless one is given.
HttpReply ErrorReply(const Error& error, int status = 0);

// What the connection has shown of the caller.
struct HttpSecurity {
  bool encrypted = false;
  bool certified = false;
};

// Thread-safe.
class HttpRoutes {
 public:
  HttpRoutes(Service& service, const Access& access);

  // How the metrics and the log name this request. Unknown paths share one name.
  MethodRecord& Record(const HttpHead& head);

  // The reply, or nothing for a welcome POST /v1/classify, which needs its body read.
  std::optional<HttpReply> Answer(const HttpHead& head, HttpSecurity security) const;

 private:
  std::optional<HttpReply> CheckCaller(const HttpHead& head, HttpSecurity security,
                                       bool needs_token) const;

  Service& service_;
  const Access& access_;
  std::map<std::string, MethodRecord, std::less<>> records_;
  HttpReply page_;
};

}  // namespace semscene
