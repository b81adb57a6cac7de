#include "report/text_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace semscene {

std::string TextTable(const TextRows& rows, size_t left_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], DisplayWidth(Printable(row[i])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += fmt::format(fmt::runtime(i < left_columns ? "{:<{}}  " : "{:>{}}  "),
                          Printable(row[i]), widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace semscene
