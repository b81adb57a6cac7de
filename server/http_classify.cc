#include "server/http_classify.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

std::string QueryText(absl::string_view encoded) {
  const std::string spaced = absl::StrReplaceAll(encoded, {{"+", " "}});
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> text(
      curl_easy_unescape(nullptr, spaced.c_str(), spaced.size(), &size), curl_free);
  std::string decoded(text.get(), size);
  if (!IsUtf8(decoded)) throw InvalidInput("the query is not UTF-8");
  return decoded;
}

void AskFor(std::string_view name, v1::Details& details) {
  const google::protobuf::Descriptor& type = *v1::Details::descriptor();
  std::vector<std::string_view> names;
  for (int i = 0; i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = type.field(i);
    if (field->type() != google::protobuf::FieldDescriptor::TYPE_BOOL) continue;
    if (field->name() == name) return details.GetReflection()->SetBool(&details, field, true);
    names.push_back(field->name());
  }
  throw InvalidInput("there is no detail \"{}\"; ask for any of {}", Printable(name.substr(0, 100)),
                     fmt::join(names, ", "));
}

}  // namespace

v1::ClassifyRequest RequestFromQuery(std::string_view target) {
  v1::ClassifyRequest request;
  const size_t mark = target.find('?');
  if (mark == std::string_view::npos) return request;
  const std::string query(target.substr(mark + 1));
  for (const absl::string_view pair : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(pair, absl::MaxSplits('=', 1));
    const std::string value = QueryText(parts.second);
    if (parts.first == "model") {
      request.set_model(value);
    } else if (parts.first == "id") {
      request.set_id(value);
    } else if (parts.first == "details") {
      for (const absl::string_view name : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
        AskFor(Trimmed({name.data(), name.size()}), *request.mutable_details());
      }
    } else {
      throw InvalidInput("there is no parameter \"{}\"; there are model, details and id",
                         Printable(parts.first.substr(0, 100)));
    }
  }
  return request;
}

std::string ImageFromBody(std::string body, std::string_view content_type) {
  if (body.empty()) {
    throw InvalidInput("the request has no body; send the image, as in curl --data-binary @FILE");
  }
  if (!AsciiLowerCase(content_type).starts_with("multipart/") || !body.starts_with("--"))
    return body;
  // A form opens with its boundary on a line, and each part with headers and an empty line.
  const std::string_view form = body;
  const std::string boundary =
      fmt::format("\r\n{}", form.substr(0, std::min<size_t>(form.find("\r\n"), 72)));
  const size_t start = form.find("\r\n\r\n");
  const size_t end = start == std::string_view::npos ? start : form.find(boundary, start + 4);
  if (end == std::string_view::npos || !form.substr(end + boundary.size()).starts_with("--")) {
    throw InvalidInput("a form must hold one file and nothing else; put options in the URL");
  }
  body.resize(end);
  body.erase(0, start + 4);
  return body;
}

std::string_view CurlHint(std::string_view image, std::string_view content_type) {
  if (content_type.starts_with("application/json")) return "; the body must be the image, not JSON";
  // `-d @FILE` drops every line end, and without the @ only the file's name is sent.
  const bool is_form =
      content_type.starts_with("multipart/") || content_type == "application/x-www-form-urlencoded";
  if (!is_form || image.contains('\n')) return "";
  return "; with curl, send the image as --data-binary @FILE";
}

}  // namespace semscene
