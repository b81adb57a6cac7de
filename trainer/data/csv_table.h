#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace semscene {

struct CsvRow {
  int line = 0;  // Counted from 1, as a spreadsheet numbers its rows.
  // The cells, under their columns' names as the caller spelled them. A quoted cell keeps its white
  // space. A column that the file lacks has no entry.
  std::map<std::string, std::string> cells;
};

struct CsvColumn {
  std::string name;  // In lower case.
  bool required = true;
  std::vector<std::string> other_names;
};

// Parses a UTF-8 table as a spreadsheet saves it: split by commas, semicolons or tabs, with its
// columns in any order and any case. Rows above the header, empty rows and other columns are
// passed over. A table of just these columns needs no header if its first row `is_data`. Errors do
// not name the file.
std::vector<CsvRow> ParseCsvTable(std::string_view text, const std::vector<CsvColumn>& columns,
                                  bool (*is_data)(std::span<const std::string> row) = nullptr);

}  // namespace semscene
