// Reads the result file that an earlier run left, and decides which photos to classify again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string_view>

#include "base/file.h"
#include "client/job_note.h"
#include "client/photo_list.h"
#include "client/result_format.h"
#include "client/row_record.h"

namespace semscene {

// An existing row that a result of this run may replace.
struct ReplaceableRow {
  enum class Reason : uint8_t {
    // An error row. The photo is queued.
    kFailed,
    // An error row of a missing file or of a directory. An input may name it again.
    kFailedAndMissing,
    // The file's stamp differs from the recorded one. The photo is queued.
    kChanged,
    // The file is missing. It may appear under another directory.
    kMissing,
  };

  // ComputeMovedFileKey() for kMissing, otherwise ComputePathKey().
  uint64_t key;
  uint64_t row_hash;
  uint64_t recorded_row_hash;
  RowOrigin origin;
  Reason reason;
  bool has_result = false;

  bool IsEdited() const { return row_hash != recorded_row_hash; }
};

// Identifies a file after its directory was renamed, or mounted elsewhere.
uint64_t ComputeMovedFileKey(std::string_view path, uint64_t file_stamp);

struct ResumeState {
  std::deque<ReplaceableRow> replaceable_rows;  // Sorted by key.
  size_t row_count = 0;
  // Rows with a label whose file is missing.
  size_t missing_file_count = 0;
  // False if the storage may be unmounted.
  bool has_accessible_photo = false;
};

// The result file of a run. All members must outlive the call that takes it.
struct ResumeInput {
  const std::filesystem::path& path;
  int fd;  // Locked, and open for appending.
  ResultFormat format;
  const v1::ModelInfo& model;
  const JobNote& previous_note;
  const JobNote& current_note;
};

// Tells `photos` which photos to skip and which to repeat, removes a row that an interruption
// truncated, and rewrites the .job file with `current_note` and one record for each row. Throws,
// and changes neither file, if the file belongs to another job or a row cannot be parsed.
ResumeState ResumeJob(const ResumeInput& input, PhotoList& photos);

}  // namespace semscene
