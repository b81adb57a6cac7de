#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "client/result_format.h"

namespace semscene {

// Splits a CSV or JSON Lines file into rows. The rows, concatenated, are the file.
class RowReader {
 public:
  struct Row {
    std::string text;  // With its newline, if it has one.
    size_t line_number = 0;
    // False if the file ends inside the row.
    bool is_terminated = false;
  };

  RowReader(std::filesystem::path path, ResultFormat format);

  // Returns nullopt at the end of the file. The CSV header is a row. Throws on a read error.
  std::optional<Row> ReadRow();

 private:
  std::filesystem::path path_;
  ResultFormat format_;
  std::ifstream file_;
  size_t line_count_ = 0;
};

}  // namespace semscene
