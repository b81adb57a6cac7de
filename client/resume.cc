#include "client/resume.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/sha256.h"
#include "base/text.h"
#include "client/file_status.h"
#include "client/row_reader.h"
#include "client/text_hash.h"
#include "client/version1_shards.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

Error MakeCannotResumeError(const fs::path& path, std::string_view reason) {
  return InvalidInput("{}: {}; choose another -o, or remove the file to start afresh",
                      path.string(), reason);
}

Error MakeShardMismatchError(const ResumeInput& input, std::optional<Shard> previous_shard) {
  const auto describe = [](Shard shard) {
    return shard.count == 1 ? "no --shard" : fmt::format("--shard {}/{}", shard.index, shard.count);
  };
  return MakeCannotResumeError(
      input.path, fmt::format("it was written with {}, and this run has {}",
                              previous_shard ? describe(*previous_shard) : "another --shard",
                              describe(input.current_note.shard)));
}

void CheckIsSameJob(const ResumeInput& input) {
  const JobNote& previous = input.previous_note;
  if (previous.model_version != input.model.version()) {
    throw MakeCannotResumeError(
        input.path,
        fmt::format(
            "it holds the results of the model \"{}\", version {}, and this is \"{}\", version {}",
            previous.model, previous.model_version, input.model.name(), input.model.version()));
  }
  if (previous.version > 1 && previous.shard != input.current_note.shard) {
    throw MakeShardMismatchError(input, previous.shard);
  }
  const std::string expected =
      input.format == ResultFormat::kCsv ? FormatHeader(input.format, input.model) : "{";
  std::string start(std::min(file_size(input.path), expected.size()), '\0');
  std::ifstream(input.path, std::ios::binary).read(start.data(), start.size());
  if (!expected.starts_with(start)) {
    throw MakeCannotResumeError(input.path,
                                "it is in another format, or another program has changed its "
                                "header, encoding or line ends");
  }
}

class RowScanner {
 public:
  RowScanner(const ResumeInput& input, PhotoList& photos)
      : input_(input),
        photos_(photos),
        is_version1_(input.previous_note.version == 1),
        records_(input.path),
        job_file_time_(
            std::chrono::file_clock::to_sys(fs::last_write_time(JobNote::PathFor(input.path)))) {}

  // Writes the record of each row to `job_writer`.
  ResumeState Scan(BufferedWriter& job_writer) && {
    size_t valid_size = 0;
    bool is_newline_missing = false;
    RowReader reader(input_.path, input_.format);
    while (std::optional<RowReader::Row> row = reader.ReadRow()) {
      const bool is_header = input_.format == ResultFormat::kCsv && row->line_number == 1;
      if (!row->is_terminated && (is_header || IsTruncatedRow(row->text))) break;
      valid_size += row->text.size();
      is_newline_missing = !row->is_terminated;
      if (is_newline_missing) row->text += '\n';
      if (!is_header && !Trimmed(row->text).empty()) ScanRow(*row, job_writer);
    }
    if (has_labeled_row_ && !has_recorded_row_) {
      throw MakeCannotResumeError(input_.path,
                                  "it has been changed or replaced since semscene wrote it");
    }
    if (is_version1_ && !version1_shard_.IsConsistentWith(input_.current_note.shard)) {
      throw MakeShardMismatchError(input_, version1_shard_.InferShard());
    }
    // The rewritten .job file has no record of a truncated row, so that row is removed first.
    if ((valid_size < file_size(input_.path) &&
         (ftruncate(input_.fd, valid_size) != 0 || fsync(input_.fd) != 0)) ||
        (is_newline_missing && !WriteAll(input_.fd, "\n"))) {
      throw CannotWrite(input_.path);
    }
    std::ranges::sort(state_.replaceable_rows, {}, &ReplaceableRow::key);
    return std::move(state_);
  }

 private:
  // Whether `text`, the unterminated end of the file, is the start of a row that semscene wrote.
  bool IsTruncatedRow(const std::string& text) const {
    const std::optional<DetailedRow> row = ParseDetailedRow(input_.format, input_.model, text);
    if (row && row->error.empty()) return false;
    if (is_version1_) return !text.contains('\n');

    bool is_truncated = false;
    ForEachRowRecord(input_.path, [&](const std::string& path, const RowRecord& record) {
      if (text.size() >= record.row_size) return;
      const std::string prefix = FormatRowPrefix(input_.format, path);
      is_truncated |= prefix.starts_with(text) ||
                      (text.starts_with(prefix) && text.find('\n', prefix.size()) == text.npos);
    });
    return is_truncated;
  }

  void ScanRow(const RowReader::Row& row, BufferedWriter& job_writer) {
    const uint64_t row_hash = ComputeHash64(row.text);
    const auto make_syntax_error = [&] {
      return InvalidInput(
          "{}: line {} is not a valid row (check its quotes and commas); correct or remove that "
          "line, or choose another -o",
          input_.path.string(), row.line_number);
    };
    const std::optional<ResultRow> parsed = ParseRow(input_.format, input_.model, row.text);
    if (!parsed) throw make_syntax_error();
    CheckWorkingDirectory(parsed->path);

    const FileStatus status = GetFileStatus(parsed->path);
    RowRecord record =
        records_.Find(parsed->path, row_hash).value_or(RowRecord{.origin = RowOrigin::kForeign});
    if (record.row_hash != row_hash) {
      const auto detailed = ParseDetailedRow(input_.format, input_.model, row.text);
      if (!detailed) throw make_syntax_error();
      if (is_version1_) record = MakeVersion1Record(row.text, *detailed, status);
    }
    job_writer.Write(FormatRowRecord(parsed->path, record));

    const bool has_label = parsed->error.empty();
    ++state_.row_count;
    has_labeled_row_ |= has_label;
    if (has_label && !has_recorded_row_) {
      has_recorded_row_ = is_version1_ ? Hex(Sha256(row.text)) == input_.previous_note.first_answer
                                       : record.row_hash == row_hash;
    }
    SchedulePhoto(*parsed, row_hash, record, status);
  }

  void CheckWorkingDirectory(const std::string& photo_path) const {
    const JobNote& previous = input_.previous_note;
    if (!photo_path.starts_with('/') && previous.folder != input_.current_note.folder &&
        previous.folder_from_results != input_.current_note.folder_from_results) {
      throw InvalidInput("{}: its paths start from {}; go on with the job from that folder",
                         input_.path.string(), previous.folder);
    }
  }

  // Version 1 wrote its .job file with the first result, so an older ctime shows an unchanged file.
  RowRecord MakeVersion1Record(const std::string& text, const DetailedRow& row,
                               const FileStatus& status) {
    RowRecord record = MakeRowRecord(text, status.GetStampIfUnchangedSince(job_file_time_));
    record.origin = RowOrigin::kVersion1;
    if (!row.is_canonical) record.row_hash = 0;
    if (row.is_canonical && row.error.empty()) version1_shard_.AddPath(row.path);
    return record;
  }

  void SchedulePhoto(const ResultRow& row, uint64_t row_hash, const RowRecord& record,
                     const FileStatus& status) {
    using enum ReplaceableRow::Reason;
    const auto add_replaceable_row = [&](ReplaceableRow::Reason reason, uint64_t key) {
      state_.replaceable_rows.push_back({key, row_hash, record.row_hash, record.origin, reason});
    };
    const bool is_edited = record.row_hash != row_hash;
    const bool is_regular = status.type == fs::file_type::regular;
    const bool is_missing = status.type == fs::file_type::not_found;
    state_.has_accessible_photo |= is_regular;

    if (!row.error.empty() && !is_edited) {
      const bool can_retry = !is_missing && status.type != fs::file_type::directory;
      add_replaceable_row(can_retry ? kFailed : kFailedAndMissing, ComputePathKey(row.path));
      if (can_retry) photos_.Add(row.path);
    } else if (is_regular && status.stamp != record.file_stamp) {
      add_replaceable_row(kChanged, ComputePathKey(row.path));
      photos_.Add(row.path);
    } else {
      photos_.Skip(row.path);
      state_.missing_file_count += is_missing && row.error.empty();
      if (is_missing && !is_edited && record.file_stamp != kUnknownStamp) {
        add_replaceable_row(kMissing, ComputeMovedFileKey(row.path, record.file_stamp));
      }
    }
  }

  const ResumeInput& input_;
  PhotoList& photos_;
  bool is_version1_;
  RowRecordIndex records_;
  std::chrono::system_clock::time_point job_file_time_;
  ShardInference version1_shard_;
  bool has_labeled_row_ = false;
  bool has_recorded_row_ = false;  // A row with a label that the .job file vouches for.
  ResumeState state_;
};

}  // namespace

uint64_t ComputeMovedFileKey(std::string_view path, uint64_t file_stamp) {
  return ComputeHash64(fmt::format("{}{}{}", GetFileName(path), '\0', file_stamp));
}

ResumeState ResumeJob(const ResumeInput& input, PhotoList& photos) {
  CheckIsSameJob(input);
  ResumeState state;
  ReplaceFileBuffered(JobNote::PathFor(input.path), [&](BufferedWriter& writer) {
    writer.Write(input.current_note.Serialize());
    state = RowScanner(input, photos).Scan(writer);
  });
  return state;
}

}  // namespace semscene
