#include "report/json.h"

#include <google/protobuf/util/json_util.h>

#include "base/error.h"

namespace semscene {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (const auto status = MessageToJsonString(message, &json, options); !status.ok()) {
    throw Error(ErrorCode::kInternal, "cannot write JSON: {}", status.ToString());
  }
  return json;
}

}  // namespace semscene
