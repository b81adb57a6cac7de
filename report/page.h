// What the HTML pages share. Each is one file that holds its data as JSON, and scripts that draw
// it.
#pragma once

#include <google/protobuf/message.h>

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace semscene {

// A page with the base style and script, then the named .css and .js assets in order. The scripts
// see `data`, whose text must be UTF-8, under that name.
std::string PageHtml(std::initializer_list<std::string_view> assets, const nlohmann::json& data);

// The value that ToJson() writes.
nlohmann::json JsonValue(const google::protobuf::Message& message);

std::string DataUri(std::string_view media_type, std::string_view bytes);

}  // namespace semscene
