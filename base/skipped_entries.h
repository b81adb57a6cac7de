#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

namespace semscene {

// What a search of directories for images left out.
struct SkippedEntries {
  // Files that are not named as images, by lowercase extension; "" for those without one.
  std::map<std::string, size_t> file_counts;
  // Those whose extension is not in `file_counts`, whose size is limited.
  size_t other_file_count = 0;
  // Hidden and system directories: see IsHidden().
  size_t directory_count = 0;

  void Add(const std::filesystem::path& path, bool is_directory);
};

// Returns, for example, "skipped 3 files without an image extension (.mov 2, .xmp 1)", or an empty
// string if nothing was skipped.
std::string DescribeSkippedEntries(const SkippedEntries& skipped);

}  // namespace semscene
