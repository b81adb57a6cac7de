// The lines of <results>.job that follow the note. Each records a row that semscene wrote, and the
// state of its photo. A record reaches the disk before its row does, and is looked up by the row's
// content, so the two files are consistent wherever a run is interrupted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/file_status.h"

namespace semscene {

enum class RowOrigin : char {
  kWritten = 'w',
  // Found in a version 1 job, which has no records. The user may have edited the label.
  kVersion1 = '1',
  // The file holds an edited form of the recorded row. Supersedes the path's earlier records.
  kEdited = 'e',
  // Added by the user or by another program.
  kForeign = 'f',
};

struct RowRecord {
  // Of the row's text as semscene wrote it; 0 if that is not known.
  uint64_t row_hash = 0;
  uint64_t file_stamp = kUnknownStamp;
  uint32_t row_size = 0;
  RowOrigin origin = RowOrigin::kWritten;
};

RowRecord MakeRowRecord(std::string_view row, uint64_t file_stamp);

// Returns one line, with its newline.
std::string FormatRowRecord(const std::string& path, const RowRecord& record);

// Calls `on_record` for each record in the .job file of `results`. Ignores a truncated last line.
void ForEachRowRecord(
    const std::filesystem::path& results,
    const std::function<void(const std::string& path, const RowRecord&)>& on_record);

// Hashes the path of a row. Ignores the "./" that CSV output adds to a path such as "=a.jpg".
uint64_t ComputePathKey(std::string_view path);

// The records of a job in memory, without their paths.
class RowRecordIndex {
 public:
  explicit RowRecordIndex(const std::filesystem::path& results);

  // Returns the latest record of exactly this row, or else the latest record of `path`.
  std::optional<RowRecord> Find(std::string_view path, uint64_t row_hash) const;

 private:
  struct Entry {
    uint64_t path_key;
    RowRecord record;
  };

  std::vector<Entry> entries_;  // Sorted by path_key, then in file order.
};

}  // namespace semscene
