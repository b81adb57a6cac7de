#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "core/image/decode.h"

namespace semscene {

struct ReadPhoto {
  size_t index = 0;  // In the list given to Read().
  std::string_view bytes;
  DecodedImage decoded;
};

// Reads and decodes photos on several threads, and remembers those that it could not.
class PhotoReader {
 public:
  PhotoReader(int side, int threads, Progress progress);

  int threads() const { return threads_; }

  // Calls use(photo, worker) for each readable photo, in no set order. An exception from `use`
  // ends the work.
  void Read(std::string_view stage, std::span<const std::filesystem::path> paths,
            const std::function<void(const ReadPhoto&, int)>& use);

  // Counts a photo among the unreadable. `use` may call it.
  void Fail(const std::filesystem::path& path, std::string cause);

  // "path: cause" for each unreadable photo so far, in order of path.
  std::vector<std::string> Failures() const;

 private:
  int side_;
  int threads_;
  Progress progress_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::string> failures_;
};

}  // namespace semscene
