// Values as the many programs that write labelme and COCO files spell them.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "base/error.h"
#include "trainer/data/shapes/drawing.h"

namespace semscene::json {

using Value = nlohmann::json;

// Null if `object` has no such field, or is no object.
inline const Value& Field(const Value& object, const char* name) {
  static const Value null;
  const auto field = object.find(name);
  return field == object.end() ? null : *field;
}

// Empty if it is no array.
inline std::span<const Value> Items(const Value& array) {
  return array.is_array() ? array.get_ref<const Value::array_t&>() : std::span<const Value>();
}

// NaN if it is no number, in quotes or out of them.
inline double Number(const Value& value) {
  if (value.is_string()) return NumberOrNan(value.get_ref<const std::string&>());
  return value.is_number() ? value.get<double>() : NAN;
}

// A string, or a number such as an id, for which 7, 7.0 and "7" are the same. Otherwise empty.
inline std::string Text(const Value& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_number() ? value.dump() : "";
}

Drawing ReadLabelme(const Value& file);
std::vector<Drawing> ReadCoco(const Value& file);

}  // namespace semscene::json
