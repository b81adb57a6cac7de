#include "trainer/data/photo_reader.h"

#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"

namespace semscene {

PhotoReader::PhotoReader(int side, int threads, Progress progress)
    : side_(side), threads_(threads), progress_(std::move(progress)) {}

void PhotoReader::Read(std::string_view stage, std::span<const std::filesystem::path> paths,
                       const std::function<void(const ReadPhoto&, int)>& use) {
  Stage steps(progress_, stage, paths.size());
  ParallelFor(paths.size(), threads_, [&](size_t i, int worker) {
    steps.Step();
    std::string bytes;
    DecodedImage decoded;
    try {
      bytes = ReadFile(paths[i], kMaxImageFileBytes);
      decoded = DecodeImageContent(bytes, side_);
    } catch (const Error& error) {
      return Fail(paths[i], error.what());
    }
    use({i, bytes, std::move(decoded)}, worker);
  });
}

void PhotoReader::Fail(const std::filesystem::path& path, std::string cause) {
  const std::lock_guard lock(mutex_);
  failures_[path] = std::move(cause);
}

std::vector<std::string> PhotoReader::Failures() const {
  std::vector<std::string> lines;
  lines.reserve(failures_.size());
  for (const auto& [path, cause] : failures_) {
    lines.push_back(Printable(path.string() + ": " + cause));
  }
  return lines;
}

}  // namespace semscene
