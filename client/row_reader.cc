#include "client/row_reader.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/error.h"

namespace semscene {

RowReader::RowReader(std::filesystem::path path, ResultFormat format)
    : path_(std::move(path)), format_(format), file_(path_, std::ios::binary) {}

std::optional<RowReader::Row> RowReader::ReadRow() {
  Row row{.line_number = line_count_ + 1};
  for (std::string line; std::getline(file_, line);) {
    ++line_count_;
    row.text += line;
    if (file_.eof()) break;
    row.text += '\n';
    // Only a quoted path may span lines, so an unbalanced quote cannot absorb the rest of the file.
    row.is_terminated = format_ != ResultFormat::kCsv || !row.text.starts_with('"') ||
                        std::ranges::count(row.text, '"') % 2 == 0 ||
                        row.text.size() > size_t{2} * PATH_MAX;
    if (row.is_terminated) return row;
  }
  if (!file_.eof()) throw InvalidInput("{}: cannot read it", path_.string());
  if (row.text.empty()) return std::nullopt;
  return row;
}

}  // namespace semscene
