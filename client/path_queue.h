#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>

#include "client/photo_list.h"

namespace semscene {

// First in, first out. Each path is kept as what it adds to the start that it shares with the one
// before, so a million take a few megabytes.
class PathQueue {
 public:
  size_t bytes() const { return bytes_.size(); }

  void Push(const std::string& path, const std::string& problem) {
    const size_t shared =
        std::min<size_t>(std::ranges::mismatch(path, pushed_).in1 - path.begin(), 255);
    bytes_.push_back(static_cast<char>(shared));
    bytes_.insert(bytes_.end(), path.c_str() + shared, path.c_str() + path.size() + 1);
    bytes_.insert(bytes_.end(), problem.c_str(), problem.c_str() + problem.size() + 1);
    pushed_ = path;
  }

  ListedPhoto Pop() {
    popped_.resize(static_cast<uint8_t>(bytes_.front()));
    bytes_.pop_front();
    popped_ += PopText();
    return {popped_, PopText()};
  }

 private:
  std::string PopText() {
    const auto end = std::ranges::find(bytes_, '\0');
    std::string text(bytes_.begin(), end);
    bytes_.erase(bytes_.begin(), end + 1);
    return text;
  }

  std::deque<char> bytes_;
  std::string pushed_;
  std::string popped_;
};

}  // namespace semscene
