#include "report/page.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <nlohmann/json.hpp>

#include "report/assets.h"
#include "report/json.h"

namespace semscene {
namespace {

// With no '<', a name cannot end the script that it stands in.
std::string ScriptValue(const nlohmann::json& value) {
  std::string text;
  for (const char c : value.dump()) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string PageHtml(std::initializer_list<std::string_view> assets, const nlohmann::json& data) {
  std::string style;
  for (const char* name : {"base.css", "controls.css", "figures.css"}) style += Asset(name);
  std::string script(Asset("base.js"));
  for (const std::string_view name : assets)
    (name.ends_with(".css") ? style : script) += Asset(name);
  return fmt::format(fmt::runtime(Asset("page.html")), fmt::arg("style", style),
                     fmt::arg("logo", DataUri("image/svg+xml", Asset("logo.svg"))),
                     fmt::arg("data", ScriptValue(data)),
                     fmt::arg("palette", Asset("palette.json")), fmt::arg("script", script));
}

nlohmann::json JsonValue(const google::protobuf::Message& message) {
  return nlohmann::json::parse(ToJson(message));
}

std::string DataUri(std::string_view media_type, std::string_view bytes) {
  std::string base64((bytes.size() + 2) / 3 * 4 + 1, '\0');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(base64.data()),
                                reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
  return fmt::format("data:{};base64,{}", media_type, base64);
}

}  // namespace semscene
