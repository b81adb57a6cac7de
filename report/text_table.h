#pragma once

#include <string>
#include <vector>

namespace semscene {

using TextRows = std::vector<std::vector<std::string>>;

// Lines up rows of cells for a terminal: the first `left_columns` to the left, the rest to the
// right.
std::string TextTable(const TextRows& rows, size_t left_columns = 1);

// Such as "96.4%".
std::string Percent(double share);

}  // namespace semscene
