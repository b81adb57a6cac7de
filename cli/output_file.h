#pragma once

#include <google/protobuf/message.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace semscene::cli {

// Throws unless the value of -o has one of `extensions`, looks writable, and would replace nothing
// but a page or picture of ours, or JSON of the type of `report`. For use before long work.
void CheckOutput(const std::string& path, std::initializer_list<std::string_view> extensions,
                 google::protobuf::Message&& report);

}  // namespace semscene::cli
