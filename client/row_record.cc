#include "client/row_record.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "client/job_note.h"
#include "client/text_hash.h"

namespace semscene {

RowRecord MakeRowRecord(std::string_view row, uint64_t file_stamp) {
  return {.row_hash = ComputeHash64(row),
          .file_stamp = file_stamp,
          .row_size = static_cast<uint32_t>(row.size())};
}

std::string FormatRowRecord(const std::string& path, const RowRecord& record) {
  return fmt::format("{} {:x} {:x} {} {}\n", std::to_underlying(record.origin), record.row_hash,
                     record.file_stamp, record.row_size, absl::Utf8SafeCEscape(path));
}

void ForEachRowRecord(
    const std::filesystem::path& results,
    const std::function<void(const std::string& path, const RowRecord&)>& on_record) {
  std::ifstream file(JobNote::PathFor(results));
  std::string path;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    const std::vector<absl::string_view> fields = absl::StrSplit(line, absl::MaxSplits(' ', 4));
    RowRecord record;
    if (fields.size() == 5 && fields[0].size() == 1 &&
        absl::SimpleHexAtoi(fields[1], &record.row_hash) &&
        absl::SimpleHexAtoi(fields[2], &record.file_stamp) &&
        absl::SimpleAtoi(fields[3], &record.row_size) && absl::CUnescape(fields[4], &path)) {
      record.origin = static_cast<RowOrigin>(fields[0][0]);
      on_record(path, record);
    }
  }
  if (!file.eof()) throw InvalidInput("{}: cannot read it", JobNote::PathFor(results).string());
}

uint64_t ComputePathKey(std::string_view path) {
  if (path.starts_with("./")) path.remove_prefix(2);
  return ComputeHash64(path);
}

RowRecordIndex::RowRecordIndex(const std::filesystem::path& results) {
  ForEachRowRecord(results, [&](const std::string& path, const RowRecord& record) {
    entries_.push_back({ComputePathKey(path), record});
  });
  std::ranges::stable_sort(entries_, {}, &Entry::path_key);
}

std::optional<RowRecord> RowRecordIndex::Find(std::string_view path, uint64_t row_hash) const {
  const auto history =
      std::ranges::equal_range(entries_, ComputePathKey(path), {}, &Entry::path_key);
  if (history.empty()) return std::nullopt;
  for (const Entry& entry : std::views::reverse(history)) {
    if (entry.record.row_hash == row_hash) return entry.record;
    if (entry.record.origin == RowOrigin::kEdited) break;
  }
  return history.back().record;
}

}  // namespace semscene
