#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace semscene {

// An open file. If open(2) failed, get() is negative and errno says why.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

// False, with errno set, if only a part was written.
bool WriteAll(int fd, std::string_view contents);

// Names the path and the cause in errno.
Error CannotWrite(const std::filesystem::path& path);

// The whole of a file or pipe. One of over `limit` bytes is refused. The error gives the cause but
// not the path, which callers put before it along with their own errors: see Concerning().
std::string ReadFile(const std::filesystem::path& path, size_t limit = size_t{1} << 31);

// Replaces `path` in one step: a reader, or a crash, sees the old contents or the new, whole. A
// file that is there keeps its permissions, and a link to it stays a link. The new file has no name
// until it is complete, except on a file system without O_TMPFILE, such as NFS. Removes temporary
// files that interrupted calls left in the directory over an hour ago.
void WriteFileAtomically(const std::filesystem::path& path, std::string_view contents);

// The same for contents that `write` gives piece by piece; it returns false as WriteAll() does.
// The new file comes back open for appending.
Descriptor ReplaceFile(const std::filesystem::path& path, const std::function<bool(int fd)>& write);

// Collects small writes to the file `path`, open as `fd`. Throws CannotWrite() on failure.
class BufferedWriter {
 public:
  BufferedWriter(int fd, std::filesystem::path path) : fd_(fd), path_(std::move(path)) {}

  void Write(std::string_view text);
  void Flush();

  int fd() const { return fd_; }

 private:
  int fd_;
  std::filesystem::path path_;
  std::string buffer_;
};

// ReplaceFile() for contents that come in many small pieces.
Descriptor ReplaceFileBuffered(const std::filesystem::path& path,
                               const std::function<void(BufferedWriter&)>& write);

// Throws unless WriteFileAtomically() looks set to succeed. For use before long work.
void CheckWritable(const std::filesystem::path& path);

// Such as ".jpg"; empty if there is none.
std::string LowerCaseExtension(const std::filesystem::path& path);

}  // namespace semscene
