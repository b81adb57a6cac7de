#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

namespace semscene {

// Differs from the stamp of every file.
inline constexpr uint64_t kUnknownStamp = 0;

struct FileStatus {
  // `regular`, `directory`, `not_found`, or `unknown` for any other type or error.
  std::filesystem::file_type type = std::filesystem::file_type::unknown;
  // For a regular file, a hash of its size, mtime and ctime. No tool can preserve the ctime, so
  // every write or replacement changes the stamp. The device and inode numbers are left out: they
  // change between mounts of FAT, SMB and FUSE file systems.
  uint64_t stamp = kUnknownStamp;
  std::chrono::system_clock::time_point change_time;

  // Returns `stamp`, or kUnknownStamp if the file may have changed between `start_time` and now.
  uint64_t GetStampIfUnchangedSince(std::chrono::system_clock::time_point start_time) const;
};

// Follows symbolic links.
FileStatus GetFileStatus(const std::string& path);

}  // namespace semscene
