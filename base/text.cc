#include "base/text.h"

#include <fmt/core.h>
#include <utf8.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace semscene {
namespace {

// Fixed-width exports pad with NUL.
constexpr std::string_view kSpaces[] = {{"\0", 1}, " ", "\t", "\r", "\n", "\u00a0", "\u3000"};

}  // namespace

std::string AsciiLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view Trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string Composed(std::string_view text) {
  uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &bytes,
                                 UTF8PROC_COMPOSE);
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

std::string TidyName(std::string_view text) {
  std::string spaced;
  for (std::string_view rest = Trimmed(text); !rest.empty();) {
    spaced += rest.front();
    const std::string_view next = Trimmed(rest.substr(1));
    if (next.size() + 1 < rest.size()) spaced += ' ';
    rest = next;
  }
  return Composed(spaced);
}

std::string FoldedName(std::string_view name) {
  const std::string printable = Printable(TidyName(name));
  const std::unique_ptr<uint8_t, decltype(&std::free)> bytes(
      utf8proc_NFKC_Casefold(reinterpret_cast<const uint8_t*>(printable.c_str())), std::free);
  std::string folded(reinterpret_cast<const char*>(bytes.get()));
  if (folded.size() > 1 && folded.ends_with('.')) folded.pop_back();
  // At either end they may be all that tells two names apart, as with -1 or A-.
  for (size_t i = 1; i + 1 < folded.size(); ++i) {
    if (folded[i] == '_' || folded[i] == '-') folded[i] = ' ';
  }
  return TidyName(folded);
}

std::string FormatCount(size_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

bool IsUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

size_t DisplayWidth(std::string_view text) {
  const size_t padded = 2 * text.size();
  return padded - (fmt::formatted_size("{:{}}", text, padded) - text.size());
}

std::string Printable(std::string_view text) {
  std::string printable;
  const auto escape = [&](char c) {
    printable += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
  };
  for (const auto* at = text.begin(); at != text.end();) {
    for (const auto* valid_end = utf8::find_invalid(at, text.end()); at != valid_end;) {
      const auto* start = at;
      const uint32_t code = utf8::unchecked::next(at);
      if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
        while (start != at) escape(*start++);
      } else {
        printable.append(start, at);
      }
    }
    if (at != text.end()) escape(*at++);
  }
  return printable;
}

}  // namespace semscene
