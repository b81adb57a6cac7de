#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace semscene {

std::string AsciiLowerCase(std::string_view text);

// Without white space, the no-break space included, at either end.
std::string_view Trimmed(std::string_view text);

// With each accented letter as one code point, as most systems type it and macOS does not.
std::string Composed(std::string_view text);

// Composed, trimmed, and with one space for each run of white space.
std::string TidyName(std::string_view text);

// What two spellings of a name share if they differ only in case, in spacing, in how Unicode writes
// a letter, in a full stop at the end, or in '_' or '-' for a space.
std::string FoldedName(std::string_view name);

// `name` among `names`, or failing that another spelling of it.
auto FindName(const auto& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? found : std::ranges::find(names, FoldedName(name), FoldedName);
}

// Such as "1 file" or "2 files".
std::string FormatCount(size_t count, std::string_view singular, std::string_view plural);

bool IsUtf8(std::string_view text);

// The columns that UTF-8 text takes in a terminal, as fmt counts them when it pads.
size_t DisplayWidth(std::string_view text);

// `text` as valid UTF-8 on one line, safe in a terminal or a log: control characters, and bytes
// that are not UTF-8, are written as \xNN.
std::string Printable(std::string_view text);

}  // namespace semscene
