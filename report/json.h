#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace semscene {

// Indented, with the fields under their .proto names, zeros included.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace semscene
