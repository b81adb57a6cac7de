#include "client/path_lines.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <poll.h>
#include <unistd.h>
#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <iterator>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

Error NotAList(std::string_view why) {
  return InvalidInput(
      "standard input {}; `-` takes a list of paths in UTF-8, one to a line or ended by NULs", why);
}

// Appends what has arrived. False at the end.
bool ReadSome(int fd, std::string& text) {
  pollfd input{.fd = fd, .events = POLLIN};
  if (poll(&input, 1, 100) <= 0) return true;
  char buffer[1 << 16];
  const ssize_t count = read(fd, buffer, sizeof buffer);
  if (count > 0) text.append(buffer, count);
  if (count >= 0 || errno == EINTR || errno == EAGAIN) return count != 0;
  throw InvalidInput("cannot read standard input: {}", std::generic_category().message(errno));
}

// Removes the complete UTF-16 characters from `bytes`, and returns them as UTF-8.
std::string ConsumeUtf16(std::string& bytes, bool is_big_endian) try {
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<uint8_t>(bytes[i + !is_big_endian]) << 8 |
                                   static_cast<uint8_t>(bytes[i + is_big_endian]));
  }
  const bool ends_with_lead_surrogate = !units.empty() && (units.back() & 0xfc00) == 0xd800;
  if (ends_with_lead_surrogate) units.pop_back();
  bytes.erase(0, 2 * units.size());
  std::string text;
  utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  return text;
} catch (const utf8::exception&) {
  throw NotAList("is not valid UTF-16");
}

bool FileExists(std::string_view path) { return access(std::string(path).c_str(), F_OK) == 0; }

// Removes the quotes that "Copy as path", a spreadsheet or a shell puts around a path.
std::string Unquote(std::string_view text) {
  if (text.size() < 2 || text.front() != text.back()) return std::string(text);
  const std::string inner(text.substr(1, text.size() - 2));
  if (text.front() == '"') return absl::StrReplaceAll(inner, {{"\"\"", "\""}});
  if (text.front() == '\'') return absl::StrReplaceAll(inner, {{"'\\''", "'"}});
  return std::string(text);
}

// Outer white space and quotes are part of a name only if there is such a file.
std::string ParsePath(std::string_view entry) {
  const std::string path = Unquote(Trimmed(entry));
  if (path == entry || FileExists(entry)) return std::string(entry);
  return FileExists(Trimmed(entry)) ? std::string(Trimmed(entry)) : path;
}

// So is a line end of another kind than the list's separator.
std::vector<std::string> ParsePaths(const std::string& entry, char separator) {
  const std::string path = ParsePath(entry);
  if (separator == '\0' || path.find_first_of("\r\n") == std::string::npos || FileExists(path)) {
    return {path};
  }
  std::vector<std::string> paths = absl::StrSplit(entry, absl::ByAnyChar("\r\n"));
  for (std::string& line : paths) line = ParsePath(line);
  return paths;
}

// Returns nullopt until `text`, the start of the list, determines the separator.
std::optional<char> DetectSeparator(std::string_view text, bool is_complete) {
  if (text.contains('\0')) return '\0';
  if (!is_complete && text.size() <= PATH_MAX && !text.contains('\n')) return std::nullopt;
  return std::ranges::count(text, '\r') > 2 * std::ranges::count(text, '\n') ? '\r' : '\n';
}

}  // namespace

void ReadPathList(int fd, const std::stop_token& stop,
                  const std::function<void(const std::string&)>& found) {
  std::string bytes;
  bool more = true;
  while (more && bytes.size() < 2 && !stop.stop_requested()) more = ReadSome(fd, bytes);
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  const bool is_utf16 = is_big_endian || bytes.starts_with("\xff\xfe");
  if (bytes.starts_with("\xff\xd8") || bytes.starts_with("\x89P")) throw NotAList("holds an image");

  std::string text;
  std::optional<char> separator;
  for (; !stop.stop_requested(); more = ReadSome(fd, bytes)) {
    text += is_utf16 ? ConsumeUtf16(bytes, is_big_endian) : std::exchange(bytes, {});
    if (!separator) {
      if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
      separator = DetectSeparator(text, !more);
    }
    if (separator != '\0' && text.contains('\0')) throw NotAList("mixes lines and NULs");
    if (!more) text += *separator;
    size_t start = 0;
    for (size_t end = 0; separator && (end = text.find(*separator, start)) != std::string::npos;
         start = end + 1) {
      if (end - start > PATH_MAX) break;
      for (const std::string& path : ParsePaths(text.substr(start, end - start), *separator)) {
        if (!path.empty()) found(path);
      }
    }
    text.erase(0, start);
    if (text.size() > PATH_MAX) throw NotAList("has a line longer than any path");
    if (!more) return;
  }
}

}  // namespace semscene
