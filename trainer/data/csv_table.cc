#include "trainer/data/csv_table.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kMaxHeaderRow = 100;

std::vector<Cells> SplitCsv(std::string_view text, char delimiter) {
  struct State {
    std::vector<Cells> rows{1};
    int last_end = 0;
  } state;
  const auto on_cell = [](void* cell, size_t size, void* data) {
    static_cast<State*>(data)->rows.back().emplace_back(static_cast<const char*>(cell), size);
  };
  const auto on_row = [](int end, void* data) {
    auto& [rows, last_end] = *static_cast<State*>(data);
    // The parser reports both halves of a Windows line ending.
    if (end != '\n' || last_end != '\r' || !rows.back().empty()) rows.emplace_back();
    last_end = end;
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, delimiter);
  csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &state);
  csv_fini(&parser, on_cell, on_row, &state);
  csv_free(&parser);
  return std::move(state.rows);
}

// Where each column is, if `row` is the header.
std::optional<std::map<std::string, size_t>> AsHeader(const Cells& row,
                                                      const std::vector<CsvColumn>& columns) {
  std::map<std::string, size_t> places;
  std::string repeated;
  for (const CsvColumn& column : columns) {
    std::vector<std::string> names = column.other_names;
    names.insert(names.begin(), column.name);
    for (const std::string& name : names) {
      const auto cell = std::ranges::find(row, name, FoldedName);
      if (cell == row.end() || !places.emplace(column.name, cell - row.begin()).second) continue;
      if (std::ranges::count(row, name, FoldedName) > 1) repeated = name;
    }
    if (column.required && !places.contains(column.name)) return std::nullopt;
  }
  if (!repeated.empty()) throw InvalidInput("it has two columns named \"{}\"", repeated);
  return places;
}

bool AreBlank(std::span<const std::string> cells) {
  return std::ranges::all_of(cells, &std::string_view::empty, Trimmed);
}

std::vector<CsvRow> RowsFrom(const std::vector<Cells>& rows, size_t first, const Cells& header,
                             const std::map<std::string, size_t>& places) {
  std::vector<CsvRow> table;
  for (size_t i = first; i < rows.size(); ++i) {
    if (AreBlank(rows[i]) || rows[i] == header) continue;
    if (!AreBlank(std::span(rows[i]).subspan(std::min(rows[i].size(), header.size())))) {
      throw InvalidInput("row {} has more cells than the header; quote a cell that holds a comma",
                         i + 1);
    }
    CsvRow& row = table.emplace_back();
    row.line = i + 1;
    for (const auto& [name, place] : places) {
      row.cells[name] = place < rows[i].size() ? rows[i][place] : "";
      if (Trimmed(row.cells[name]).find_first_of("\r\n") != std::string_view::npos) {
        throw InvalidInput("row {}: the {} runs over several lines; is a quote left open?", i + 1,
                           name);
      }
    }
  }
  return table;
}

}  // namespace

std::vector<CsvRow> ParseCsvTable(std::string_view text, const std::vector<CsvColumn>& columns,
                                  bool (*is_data)(std::span<const std::string>)) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    const std::vector<Cells> rows = SplitCsv(text, delimiter);
    const auto first = std::ranges::find_if_not(rows, AreBlank);
    if (is_data != nullptr && first != rows.end() && first->size() == columns.size() &&
        is_data(*first)) {
      Cells header;
      for (const CsvColumn& column : columns) header.push_back(column.name);
      return RowsFrom(rows, 0, header, *AsHeader(header, columns));
    }
    for (size_t i = 0; i < std::min(rows.size(), kMaxHeaderRow); ++i) {
      if (const auto places = AsHeader(rows[i], columns)) {
        return RowsFrom(rows, i + 1, rows[i], *places);
      }
    }
  }
  std::vector<std::string> required;
  for (const CsvColumn& column : columns) {
    if (column.required) required.push_back(column.name);
  }
  throw InvalidInput("it has no header row with the columns \"{}\"; its first line is \"{}\"",
                     fmt::join(required, ","),
                     Printable(text.substr(0, std::min<size_t>(text.find_first_of("\r\n"), 100))));
}

}  // namespace semscene
