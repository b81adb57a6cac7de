#include "server/file_watch.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace semscene {

FileWatch::FileWatch(std::vector<std::filesystem::path> files)
    : files_(std::move(files)), reported_(Look()), last_seen_(reported_) {
  // A pipe can be read only once.
  std::error_code ignored;
  if (std::ranges::any_of(files_, [&](const auto& file) { return is_other(file, ignored); })) {
    files_.clear();
  }
}

bool FileWatch::Changed(bool force) {
  if (files_.empty()) return false;
  const Stamps before = std::exchange(last_seen_, Look());
  if (!force && (last_seen_ != before || last_seen_ == reported_)) return false;
  reported_ = last_seen_;
  return true;
}

FileWatch::Stamps FileWatch::Look() const {
  Stamps stamps;
  for (const std::filesystem::path& file : files_) {
    struct stat status{};
    stat(file.c_str(), &status);  // A missing file is all zeros.
    stamps.push_back({static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino),
                      status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec});
  }
  return stamps;
}

}  // namespace semscene
