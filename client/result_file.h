#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "client/job_note.h"
#include "client/photo_list.h"
#include "client/result_format.h"
#include "client/resume.h"
#include "client/work_queue.h"

namespace semscene {

// A CSV or JSON Lines file that a job can resume, however it was stopped. The rows are the record
// of what is done. New rows are appended, and existing rows are replaced in place by an atomic
// rewrite, so the file has one row for each photo at all times. A row that the user edited or
// added is never replaced or removed.
class ResultFile {
 public:
  // Creates the file, or resumes it: see ResumeJob(). Sets the shard keys of `photos`, which must
  // outlive every call. Throws, and changes nothing, if the file belongs to another job or another
  // process is writing to it.
  ResultFile(const std::filesystem::path& path, ResultFormat format, v1::ModelInfo model,
             Shard shard, PhotoList& photos);

  // Removes a file that it made and never wrote to.
  ~ResultFile();

  // Call it regularly, even with no results: replacements are buffered for a few seconds. If the
  // disk is full, throws and leaves whole rows.
  void Append(std::span<const PhotoResult> results);

  // Removes the error rows of missing files that no input named, and syncs the file, which has a
  // header even if there are no rows.
  void Finish();

  void ForEachRow(const std::function<void(const ResultRow&)>& on_row) const;

  // Removes the file and its note.
  void Remove();

  bool is_resumed() const { return is_resumed_; }
  size_t row_count() const { return state_.row_count; }
  size_t missing_file_count() const { return state_.missing_file_count; }
  // Results that confirmed the existing row of a file whose stamp had changed.
  size_t confirmed_row_count() const { return confirmed_row_count_; }
  // The photos that have changed, and whose rows were kept because the user edited them.
  const std::vector<std::string>& conflicting_paths() const { return conflicting_paths_; }

 private:
  struct Replacement {
    const ReplaceableRow* old_row;
    std::string path;
    std::string text;
    RowRecord record;
  };

  void Lock();
  ReplaceableRow* FindReplaceableRow(uint64_t key);
  void AppendRecords(const std::string& records);
  void AppendRows(std::string rows);
  // Applies `replacements_`, and removes the rows whose hashes are in the sorted `removed_hashes`.
  void RewriteRows(std::span<const uint64_t> removed_hashes = {});
  // Returns the text to write in place of `old_text`, and appends its record to `records`.
  std::string ResolveReplacement(const std::string& old_text, const Replacement& replacement,
                                 std::string& records);

  std::filesystem::path path_;
  ResultFormat format_;
  v1::ModelInfo model_;
  const PhotoList& photos_;
  std::chrono::system_clock::time_point start_time_ = std::chrono::system_clock::now();
  bool is_new_;
  bool is_resumed_ = false;
  Descriptor file_;
  JobNote note_;
  std::optional<Descriptor> job_file_;  // Unset until the .job file describes this run.
  ResumeState state_;

  std::unordered_map<uint64_t, Replacement> replacements_;  // By the hash of the old row.
  size_t replacement_bytes_ = 0;
  std::chrono::steady_clock::time_point next_rewrite_time_;
  size_t confirmed_row_count_ = 0;
  std::vector<std::string> conflicting_paths_;
};

}  // namespace semscene
