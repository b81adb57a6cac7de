#include "client/result_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "client/file_status.h"
#include "client/row_reader.h"
#include "client/text_hash.h"
#include "client/version1_shards.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxReplacementBytes = size_t{16} << 20;
constexpr auto kMinRewriteInterval = std::chrono::seconds(1);

off_t GetFileSize(const Descriptor& file) { return lseek(file.get(), 0, SEEK_END); }

// Appends all of `text`, or throws and appends nothing.
void AppendOrRollBack(const Descriptor& file, const fs::path& path, std::string_view text) {
  const off_t size = GetFileSize(file);
  if (size >= 0 && WriteAll(file.get(), text)) return;
  const Error error = CannotWrite(path);
  std::ignore = ftruncate(file.get(), size);  // If this fails, the next run removes the fragment.
  throw Error(error);
}

// Whether two rows can be results for the same image. Rounding differs between processors.
bool HaveSameProbabilities(const DetailedRow& lhs, const DetailedRow& rhs) {
  return std::ranges::equal(lhs.probabilities, rhs.probabilities,
                            [](float a, float b) { return std::abs(a - b) < 1e-3F; });
}

}  // namespace

ResultFile::ResultFile(const fs::path& path, ResultFormat format, v1::ModelInfo model, Shard shard,
                       PhotoList& photos)
    : path_(path),
      format_(format),
      model_(std::move(model)),
      photos_(photos),
      is_new_(!exists(fs::symlink_status(path))),
      file_(path, O_WRONLY | O_APPEND | O_CREAT),
      note_{.model = model_.name(), .model_version = model_.version(), .shard = shard} {
  Lock();
  note_.folder = Printable(fs::current_path().string());
  note_.folder_from_results =
      Printable(relative(fs::current_path(), absolute(path).parent_path()).string());
  try {
    const std::optional<JobNote> previous_note = JobNote::Read(path_);
    // A JSON Lines file without rows is empty.
    is_resumed_ = GetFileSize(file_) > 0 ||
                  (!is_new_ && previous_note && previous_note->model_version == model_.version() &&
                   (previous_note->version == 1 || previous_note->shard == shard));
    if (is_resumed_ && !previous_note) {
      throw InvalidInput(
          "{}: it exists, and there is no {} to show that semscene wrote it, and with which model; "
          "choose another -o, or remove the file to start afresh",
          path_.string(), JobNote::PathFor(path_).filename().string());
    }
    if (is_resumed_) {
      if (shard.count > 1) note_.shard_keys = previous_note->shard_keys;
      state_ = ResumeJob({path_, file_.get(), format_, model_, *previous_note, note_}, photos);
      job_file_.emplace(JobNote::PathFor(path_), O_WRONLY | O_APPEND);
    } else if (shard.count > 1) {
      note_.shard_keys.use_file_name = HasSiblingShardedByFileName(path_, model_, shard.count);
    }
  } catch (...) {
    if (is_new_) unlink(path_.c_str());
    throw;
  }
  // These may be in an input directory, where they should not count as skipped files.
  photos.Skip(path_);
  photos.Skip(JobNote::PathFor(path_));
  photos.SetShardKeys(note_.shard_keys);
  next_rewrite_time_ = std::chrono::steady_clock::now() + kMinRewriteInterval;
}

ResultFile::~ResultFile() {
  if (is_new_ && GetFileSize(file_) == 0) unlink(path_.c_str());
}

void ResultFile::Lock() {
  if (file_.get() < 0) throw CannotWrite(path_);
  const bool is_held = flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat opened{};
  struct stat named{};
  if (is_held || fstat(file_.get(), &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    throw InvalidInput("{}: another semscene is writing to it; give each shard its own -o",
                       path_.string());
  }
}

ReplaceableRow* ResultFile::FindReplaceableRow(uint64_t key) {
  const auto rows =
      std::ranges::equal_range(state_.replaceable_rows, key, {}, &ReplaceableRow::key);
  const auto row = std::ranges::find(rows, false, &ReplaceableRow::has_result);
  return row == rows.end() ? nullptr : &*row;
}

void ResultFile::Append(std::span<const PhotoResult> results) {
  using enum ReplaceableRow::Reason;
  std::string rows;
  std::string records;
  size_t new_row_count = 0;
  for (const auto& [path, response] : results) {
    std::string text = FormatRow(format_, model_, path, response);
    const FileStatus status = GetFileStatus(path);
    // The stamp is taken after the photo was read, so it is valid only for an unchanged file.
    const RowRecord record = MakeRowRecord(text, status.GetStampIfUnchangedSince(start_time_));
    state_.has_accessible_photo |= !response.has_error();

    ReplaceableRow* old_row = FindReplaceableRow(ComputePathKey(path));
    if (old_row == nullptr && state_.missing_file_count > 0 && status.stamp != kUnknownStamp) {
      old_row = FindReplaceableRow(ComputeMovedFileKey(path, status.stamp));
      state_.missing_file_count -= old_row != nullptr;
    }
    if (old_row == nullptr) {
      records += FormatRowRecord(path, record);
      rows += text;
      ++new_row_count;
      continue;
    }
    old_row->has_result = true;
    if (record.row_hash == old_row->recorded_row_hash) {
      if (old_row->reason == kChanged) {
        records += FormatRowRecord(path, record);
        ++confirmed_row_count_;
      }
      continue;
    }
    replacement_bytes_ += sizeof(Replacement) + path.size() + text.size();
    replacements_[old_row->row_hash] = {old_row, path, std::move(text), record};
  }
  if (!records.empty()) AppendRecords(records);
  if (!rows.empty()) AppendRows(std::move(rows));
  state_.row_count += new_row_count;

  if (!replacements_.empty() && (replacement_bytes_ >= kMaxReplacementBytes ||
                                 std::chrono::steady_clock::now() >= next_rewrite_time_)) {
    RewriteRows();
  }
}

void ResultFile::AppendRecords(const std::string& records) {
  const fs::path job_path = JobNote::PathFor(path_);
  if (ShardKeys shard_keys = photos_.GetShardKeys(); !job_file_ || shard_keys != note_.shard_keys) {
    note_.shard_keys = std::move(shard_keys);
    job_file_ = ReplaceFileBuffered(job_path, [&](BufferedWriter& writer) {
      writer.Write(note_.Serialize());
      if (!job_file_) return;
      ForEachRowRecord(path_, [&](const std::string& path, const RowRecord& record) {
        writer.Write(FormatRowRecord(path, record));
      });
    });
  }
  if (records.empty()) return;
  AppendOrRollBack(*job_file_, job_path, records);
  // After a power failure, a row without its record would count as the user's.
  if (fdatasync(job_file_->get()) != 0) throw CannotWrite(job_path);
}

void ResultFile::AppendRows(std::string rows) {
  if (GetFileSize(file_) == 0) rows.insert(0, FormatHeader(format_, model_));
  AppendOrRollBack(file_, path_, rows);
}

void ResultFile::RewriteRows(std::span<const uint64_t> removed_hashes) {
  const auto rewrite_start_time = std::chrono::steady_clock::now();
  file_ = ReplaceFileBuffered(path_, [&](BufferedWriter& writer) {
    flock(writer.fd(), LOCK_EX);
    std::string records;
    RowReader reader(path_, format_);
    while (const std::optional<RowReader::Row> row = reader.ReadRow()) {
      const uint64_t row_hash = ComputeHash64(row->text);
      if (const auto found = replacements_.find(row_hash); found != replacements_.end()) {
        writer.Write(ResolveReplacement(row->text, found->second, records));
      } else if (std::ranges::binary_search(removed_hashes, row_hash)) {
        --state_.row_count;
      } else {
        writer.Write(row->text);
      }
    }
    AppendRecords(records);
  });
  replacements_.clear();
  replacement_bytes_ = 0;
  // Timed rewrites take at most a tenth of the run.
  const auto now = std::chrono::steady_clock::now();
  next_rewrite_time_ = now + kMinRewriteInterval + 10 * (now - rewrite_start_time);
}

std::string ResultFile::ResolveReplacement(const std::string& old_text,
                                           const Replacement& replacement, std::string& records) {
  const ReplaceableRow& old_row = *replacement.old_row;
  const bool may_be_edited =
      old_row.IsEdited() || (old_row.origin == RowOrigin::kVersion1 &&
                             old_row.reason == ReplaceableRow::Reason::kChanged);
  if (may_be_edited) {
    const DetailedRow old_values = ParseDetailedRow(format_, model_, old_text).value();
    const DetailedRow new_values = ParseDetailedRow(format_, model_, replacement.text).value();
    // A foreign row has no earlier result to compare with. This one is recorded for that purpose.
    if (old_row.origin == RowOrigin::kForeign || HaveSameProbabilities(old_values, new_values)) {
      RowRecord record = MakeRowRecord(old_text, replacement.record.file_stamp);
      if (old_row.IsEdited() || old_values.label != new_values.label) {
        record = replacement.record;
        record.origin = RowOrigin::kEdited;
      }
      records += FormatRowRecord(replacement.path, record);
      ++confirmed_row_count_;
      return old_text;
    }
    if (old_row.IsEdited()) {
      conflicting_paths_.push_back(replacement.path);
      return old_text;
    }
  }
  records += FormatRowRecord(replacement.path, replacement.record);
  return replacement.text;
}

void ResultFile::Finish() {
  std::vector<uint64_t> removed_hashes;
  for (const ReplaceableRow& row : state_.replaceable_rows) {
    if (row.reason == ReplaceableRow::Reason::kFailedAndMissing && !row.has_result &&
        state_.has_accessible_photo) {
      removed_hashes.push_back(row.row_hash);
    }
  }
  std::ranges::sort(removed_hashes);
  if (!replacements_.empty() || !removed_hashes.empty()) RewriteRows(removed_hashes);
  AppendRecords("");
  AppendRows("");
  is_new_ = false;
  if (fsync(file_.get()) != 0) throw CannotWrite(path_);
}

void ResultFile::ForEachRow(const std::function<void(const ResultRow&)>& on_row) const {
  RowReader reader(path_, format_);
  if (format_ == ResultFormat::kCsv) reader.ReadRow();
  while (const std::optional<RowReader::Row> row = reader.ReadRow()) {
    if (const std::optional<ResultRow> parsed = ParseRow(format_, model_, row->text)) {
      on_row(*parsed);
    }
  }
}

void ResultFile::Remove() {
  fs::remove(path_);
  fs::remove(JobNote::PathFor(path_));
}

}  // namespace semscene
