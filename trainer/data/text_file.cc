#include "trainer/data/text_file.h"

#include <iconv.h>
#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace semscene {
namespace {

constexpr size_t kMaxTextFileBytes = size_t{256} << 20;

// `offset` is that of the first invalid byte in `text`.
Error MakeEncodingError(std::string_view text, size_t offset, std::string_view cause) {
  return InvalidInput("line {} {}; save the file as UTF-8 (\"CSV UTF-8\" in a spreadsheet)",
                      1 + std::ranges::count(text.substr(0, offset), '\n'), cause);
}

std::string ConvertToUtf8(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw InvalidInput("this system's iconv cannot read {}; save the file as UTF-8", encoding);
  }
  std::string text(3 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  size_t input_size = bytes.size();
  size_t output_size = text.size();
  iconv(converter, &input, &input_size, &output, &output_size);
  iconv_close(converter);
  text.resize(text.size() - output_size);
  if (input_size > 0) {
    throw MakeEncodingError(text, text.size(), fmt::format("is not UTF-8 or {}", encoding));
  }
  return text;
}

// Almost any bytes decode as Windows-1252, so this rejects those that would decode to garbage.
// Western European text has short runs of non-ASCII letters. A longer run is another script, and a
// run that is valid UTF-8 means that the file mixes encodings.
void CheckWesternEuropean(std::string_view bytes) {
  constexpr size_t kMaxRunLength = 3;
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  const auto in_same_run = [&](char lhs, char rhs) { return is_ascii(lhs) == is_ascii(rhs); };
  for (const auto range : bytes | std::views::chunk_by(in_same_run)) {
    const std::string_view run(range);
    if (!is_ascii(run.front()) && (run.size() > kMaxRunLength || IsUtf8(run))) {
      throw MakeEncodingError(bytes, utf8::find_invalid(bytes),
                              "is not UTF-8, and the file is not Windows-1252 either");
    }
  }
}

}  // namespace

TextFile ReadTextFile(const std::filesystem::path& path) {
  TextFile file{ReadFile(path, kMaxTextFileBytes)};
  std::string& text = file.text;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = ConvertToUtf8(std::move(text), "UTF-16");
  } else if (!IsUtf8(text)) {
    CheckWesternEuropean(text);
    text = ConvertToUtf8(std::move(text), "Windows-1252");
    file.is_windows_1252 = true;
  }
  if (utf8::starts_with_bom(text)) text.erase(0, 3);
  if (text.contains('\0')) {
    throw MakeEncodingError(text, text.find('\0'),
                            "has a NUL byte, as UTF-16 without a byte order mark has");
  }
  return file;
}

}  // namespace semscene
