#include "base/skipped_entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace semscene {
namespace {

constexpr size_t kMaxCountedExtensions = 1000;
constexpr size_t kMaxListedExtensions = 20;

std::string DescribeSkippedFiles(const SkippedEntries& skipped) {
  using ExtensionCount = std::pair<std::string, size_t>;
  std::vector<ExtensionCount> counts(skipped.file_counts.begin(), skipped.file_counts.end());
  std::ranges::stable_sort(counts, std::greater(), &ExtensionCount::second);
  std::vector<std::string> items;
  size_t listed_count = 0;
  size_t other_count = skipped.other_file_count;
  for (const auto& [extension, count] : counts) {
    if (items.size() == kMaxListedExtensions) {
      other_count += count;
      continue;
    }
    listed_count += count;
    items.push_back(
        fmt::format("{} {}", extension.empty() ? "no extension" : Printable(extension), count));
  }
  if (other_count > 0) items.push_back(fmt::format("other {}", other_count));
  return fmt::format("{} without an image extension ({})",
                     FormatCount(listed_count + other_count, "file", "files"),
                     fmt::join(items, ", "));
}

}  // namespace

void SkippedEntries::Add(const std::filesystem::path& path, bool is_directory) {
  const std::string extension = LowerCaseExtension(path);
  if (is_directory) {
    ++directory_count;
  } else if (file_counts.size() < kMaxCountedExtensions || file_counts.contains(extension)) {
    ++file_counts[extension];
  } else {
    ++other_file_count;
  }
}

std::string DescribeSkippedEntries(const SkippedEntries& skipped) {
  std::vector<std::string> parts;
  if (!skipped.file_counts.empty()) parts.push_back(DescribeSkippedFiles(skipped));
  if (skipped.directory_count > 0) {
    parts.push_back(FormatCount(skipped.directory_count, "hidden or system directory",
                                "hidden or system directories"));
  }
  return parts.empty() ? "" : fmt::format("skipped {}", fmt::join(parts, " and "));
}

}  // namespace semscene
