#include <algorithm>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "trainer/data/shapes/json_fields.h"
#include "trainer/data/shapes/readers.h"

namespace semscene {
namespace {

// Returns the length of the string or comment that `text` starts with, or else 1.
size_t MeasureOpaqueToken(std::string_view text) {
  size_t end = 0;
  if (text.starts_with('"')) {
    end = text.find_first_of("\"\\", 1);
    while (end < text.size() && text[end] == '\\') end = text.find_first_of("\"\\", end + 2);
  } else if (text.starts_with("//")) {
    end = text.find_first_of("\r\n");
  } else if (text.starts_with("/*")) {
    end = std::min(text.find("*/", 2), text.size()) + 1;
  }
  return std::min(end, text.size() - 1) + 1;
}

// Python's json.dump writes NaN, Infinity and -Infinity, which JSON lacks. Returns `text` with null
// for each, or an empty string if it has none.
std::string ReplaceNonFiniteNumbers(std::string_view text) {
  std::string replaced;
  size_t copied_size = 0;
  for (size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    size_t size = MeasureOpaqueToken(rest);
    for (const std::string_view literal : {"NaN", "Infinity", "-Infinity"}) {
      if (!rest.starts_with(literal)) continue;
      replaced.append(text.substr(copied_size, offset - copied_size)).append("null");
      size = literal.size();
      copied_size = offset + size;
    }
    offset += size;
  }
  if (copied_size > 0) replaced.append(text.substr(copied_size));
  return replaced;
}

}  // namespace

DrawingFile ParseJsonDrawings(std::string_view text) {
  if (!IsUtf8(text) || text.contains('\0')) {
    throw InvalidInput("it is not UTF-8 text; save it as UTF-8");
  }
  const std::string replaced = ReplaceNonFiniteNumbers(text);
  if (!replaced.empty()) text = replaced;
  json::Value file;
  try {
    file = json::Value::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::Value::exception& error) {
    // The message starts with the exception's id, and may end with a string of any length.
    const std::string_view cause = error.what();
    throw InvalidInput("it is not valid JSON ({})",
                       Printable(cause.substr(cause.find(' ') + 1, 200)));
  }
  if (json::Field(file, "shapes").is_array()) {
    return {DrawingFile::Kind::kOnePhoto, {json::ReadLabelme(file)}};
  }
  if (file.contains("images") && file.contains("annotations") && file.contains("categories")) {
    return {DrawingFile::Kind::kManyPhotos, json::ReadCoco(file)};
  }
  return {};
}

}  // namespace semscene
