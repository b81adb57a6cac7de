#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace semscene {

// Notices when files change. It looks at what each path leads to now, so it sees renames, swapped
// symbolic links and changes on network file systems, all of which can escape inotify.
class FileWatch {
 public:
  // Make it before reading the files, so that no change falls in between.
  explicit FileWatch(std::vector<std::filesystem::path> files);

  // True once for each change, when two calls in a row have seen the same: a file that is still
  // being written is left alone. With `force`, true in any case.
  bool Changed(bool force);

 private:
  using Stamps = std::vector<std::array<int64_t, 5>>;

  Stamps Look() const;

  std::vector<std::filesystem::path> files_;
  Stamps reported_;
  Stamps last_seen_;
};

}  // namespace semscene
