#include "client/file_status.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>

#include "client/text_hash.h"

namespace semscene {

uint64_t FileStatus::GetStampIfUnchangedSince(
    std::chrono::system_clock::time_point start_time) const {
  using namespace std::chrono_literals;
  // Timestamps are rounded down: to a kernel tick, or on some file systems to 1 or 2 seconds.
  const auto resolution = change_time.time_since_epoch() % 1s == 0s ? 2000ms : 20ms;
  // On FAT the ctime is the mtime, which a camera's clock may have set far in the future.
  const bool is_recent = change_time >= start_time - resolution &&
                         change_time <= std::chrono::system_clock::now() + 1min;
  return is_recent ? kUnknownStamp : stamp;
}

FileStatus GetFileStatus(const std::string& path) {
  using enum std::filesystem::file_type;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return {.type = errno == ENOENT || errno == ENOTDIR ? not_found : unknown};
  }
  if (!S_ISREG(status.st_mode)) return {.type = S_ISDIR(status.st_mode) ? directory : unknown};
  return {.type = regular,
          .stamp = ComputeHash64(fmt::format("{} {} {} {} {}", status.st_size,
                                             status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec)),
          .change_time = std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec) +
                         std::chrono::nanoseconds(status.st_ctim.tv_nsec)};
}

}  // namespace semscene
