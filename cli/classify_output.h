#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "cli/classify_summary.h"
#include "cli/progress_bar.h"
#include "client/result_file.h"

namespace semscene::cli {

struct OutputFlags {
  std::string path;
  std::string format;
};

// Where the results of `classify` go, and their count.
class ClassifyOutput {
 public:
  // Throws if the flags do not fit together, or name a file that is not ours.
  ClassifyOutput(const OutputFlags& flags, ProgressBar& bar);

  // Resumes the job of an earlier run, and tells `photos`, which must outlive this, what to skip.
  void Open(const v1::ModelInfo& model, Shard shard, PhotoList& photos);

  // Call it regularly, even with no results.
  void Write(std::span<const PhotoResult> results);

  // Completes the file, and prints the summary.
  JobSummary Finish(int threads, const SkippedEntries& skipped);

  // Includes the rows of earlier runs.
  size_t GetRowCount() const { return file_ ? file_->row_count() : result_count_; }
  size_t result_count() const { return result_count_; }
  bool is_resumable() const { return file_.has_value(); }
  bool is_resumed() const { return file_ && file_->is_resumed(); }

 private:
  void Print(std::span<const PhotoResult> results);
  void ReportFailure(const std::string& path, const std::string& error_message);
  void FinishFile(int threads);

  std::string path_;  // Empty for standard output.
  bool is_gallery_ = false;
  ResultFormat format_ = ResultFormat::kTable;
  ProgressBar& bar_;
  v1::ModelInfo model_;
  std::optional<ResultFile> file_;
  std::optional<Descriptor> device_;
  JobSummary summary_;
  size_t result_count_ = 0;
  size_t reported_failure_count_ = 0;
  std::chrono::steady_clock::time_point opened_;
};

}  // namespace semscene::cli
