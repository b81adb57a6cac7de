#include "cli/output_file.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "core/image/encode.h"

namespace semscene::cli {
namespace {

bool IsOurOutput(const std::string& path, google::protobuf::Message& report) {
  const std::string bytes = Concerning(path, [&] { return ReadFile(path); });
  if (bytes.empty()) return true;
  const std::string extension = LowerCaseExtension(path);
  if (extension == ".json") return google::protobuf::util::JsonStringToMessage(bytes, &report).ok();
  const std::string_view mark = extension == ".png" ? kPngMark : "<title>semscene</title>";
  return std::string_view(bytes).substr(0, 1000).contains(mark);
}

}  // namespace

void CheckOutput(const std::string& path, std::initializer_list<std::string_view> extensions,
                 google::protobuf::Message&& report) {
  if (std::ranges::count(extensions, LowerCaseExtension(path)) == 0) {
    throw InvalidInput("{}: -o takes a file that ends in {}", path, fmt::join(extensions, " or "));
  }
  CheckWritable(path);
  if (std::filesystem::is_regular_file(path) && !IsOurOutput(path, report)) {
    throw InvalidInput(
        "{}: this command did not write this file, so it is left alone; choose another name", path);
  }
}

}  // namespace semscene::cli
