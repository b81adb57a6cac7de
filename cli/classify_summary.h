#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "base/skipped_entries.h"

namespace semscene::cli {

// What `classify` reports when a job ends. Row counts include the rows of earlier runs.
struct JobSummary {
  std::map<std::string, size_t> label_counts;
  size_t row_count = 0;
  size_t error_row_count = 0;
  // The photos that this run processed.
  size_t result_count = 0;
  // See ResultFile for these three.
  size_t confirmed_row_count = 0;
  size_t conflict_count = 0;
  size_t missing_file_count = 0;
  SkippedEntries skipped;
  std::string output_path;  // Empty for standard output.
  std::chrono::duration<double> duration{};

  // `label` is empty for an error row.
  void AddRow(const std::string& label);

  size_t GetFailureCount() const { return error_row_count + conflict_count; }
};

// Returns whole lines.
std::string FormatSummary(const JobSummary& summary);

}  // namespace semscene::cli
