#include "base/file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>

#include "base/text.h"

namespace semscene {
namespace {

std::string LastSystemError() { return std::generic_category().message(errno); }

Error CannotRead() {
  return {errno == ENOENT ? ErrorCode::kNotFound : ErrorCode::kInvalidInput, "cannot read it: {}",
          LastSystemError()};
}

std::filesystem::path FolderOf(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Removes the temporary files of interrupted writes. A write in progress has a recent mtime.
void RemoveAbandonedTemporaryFiles(const std::filesystem::path& directory) {
  const auto cutoff_time = std::chrono::file_clock::now() - std::chrono::hours(1);
  const std::string pattern = fmt::format(".semscene-{0}{0}{0}{0}{0}{0}{0}{0}", "[0-9a-f]");
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (fnmatch(pattern.c_str(), entry.path().filename().c_str(), 0) == 0 &&
        entry.last_write_time(error) < cutoff_time && !error) {
      unlink(entry.path().c_str());
    }
  }
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

bool WriteAll(int fd, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(fd, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

Error CannotWrite(const std::filesystem::path& path) {
  return InvalidInput("{}: cannot write it: {}", path.string(), LastSystemError());
}

std::string ReadFile(const std::filesystem::path& path, size_t limit) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw CannotRead();

  std::string contents;
  size_t size = 0;
  // A pipe has no size, so the buffer may have to grow. The spare byte finds a file's end.
  for (size_t expected = status.st_size; expected <= limit; expected = size) {
    if (size == contents.size()) contents.resize(std::max(expected + 1, 2 * size));
    const ssize_t count = read(file.get(), contents.data() + size, contents.size() - size);
    if (count < 0 && errno != EINTR) throw CannotRead();
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
    size += std::max<ssize_t>(count, 0);
  }
  throw InvalidInput("the file is larger than the limit of {} MB", limit >> 20);
}

Descriptor ReplaceFile(const std::filesystem::path& path,
                       const std::function<bool(int fd)>& write) {
  CheckWritable(path);
  const std::filesystem::path target = std::filesystem::weakly_canonical(path);
  RemoveAbandonedTemporaryFiles(FolderOf(target));
  // Process ids repeat among containers that share a volume.
  const std::filesystem::path temporary =
      FolderOf(target) / fmt::format(".semscene-{:08x}", std::random_device()());
  // A file without a name disappears with the process, however that ends.
  Descriptor file(FolderOf(target), O_WRONLY | O_APPEND | O_TMPFILE);
  const std::string descriptor_path = fmt::format("/proc/self/fd/{}", file.get());
  const bool is_unnamed = access(descriptor_path.c_str(), F_OK) == 0;
  if (!is_unnamed) {
    file = Descriptor(temporary, O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
    if (file.get() < 0) throw CannotWrite(path);
  }
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & 0777);
  try {
    // linkat() cannot replace a file, so the temporary name exists until the rename.
    if (!write(file.get()) || fsync(file.get()) != 0 ||
        (is_unnamed && linkat(AT_FDCWD, descriptor_path.c_str(), AT_FDCWD, temporary.c_str(),
                              AT_SYMLINK_FOLLOW) != 0) ||
        rename(temporary.c_str(), target.c_str()) != 0) {
      throw CannotWrite(path);
    }
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
  fsync(Descriptor(FolderOf(target), O_RDONLY | O_DIRECTORY).get());
  return file;
}

void BufferedWriter::Write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= size_t{1} << 20) Flush();
}

void BufferedWriter::Flush() {
  if (!WriteAll(fd_, buffer_)) throw CannotWrite(path_);
  buffer_.clear();
}

Descriptor ReplaceFileBuffered(const std::filesystem::path& path,
                               const std::function<void(BufferedWriter&)>& write) {
  return ReplaceFile(path, [&](int fd) {
    BufferedWriter writer(fd, path);
    write(writer);
    writer.Flush();
    return true;
  });
}

void WriteFileAtomically(const std::filesystem::path& path, std::string_view contents) {
  ReplaceFile(path, [&](int fd) { return WriteAll(fd, contents); });
}

void CheckWritable(const std::filesystem::path& path) {
  if (access((FolderOf(path) / "").c_str(), W_OK) != 0) throw CannotWrite(path);
  const std::filesystem::file_status status = std::filesystem::status(path);
  if (exists(status) && !is_regular_file(status)) {
    throw InvalidInput("{}: cannot write it: it is a folder or a device; name a file",
                       path.string());
  }
}

std::string LowerCaseExtension(const std::filesystem::path& path) {
  return AsciiLowerCase(path.extension().string());
}

}  // namespace semscene
