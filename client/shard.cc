#include "client/shard.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "client/text_hash.h"

namespace semscene {
namespace {

// Returns a normalized absolute path with a trailing slash, so that containment is a prefix test.
std::string MakePathPrefix(const std::filesystem::path& working_directory,
                           const std::string& path) {
  return (working_directory / path / "").lexically_normal();
}

}  // namespace

Shard Shard::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  Shard shard;
  if (slash == std::string_view::npos ||
      !absl::SimpleAtoi(std::string(text.substr(0, slash)), &shard.index) ||
      !absl::SimpleAtoi(std::string(text.substr(slash + 1)), &shard.count) ||
      shard.index >= shard.count) {
    throw InvalidInput("\"{}\" is not a shard; write I/N with I from 0 to N-1: 0/3, 1/3 and 2/3",
                       text);
  }
  return shard;
}

bool Shard::Holds(std::string_view key) const { return ComputeHash64(key) % count == index; }

std::optional<std::string> ShardKeys::FindKey(const std::filesystem::path& working_directory,
                                              const std::string& path) const {
  if (use_file_name) return std::string(GetFileName(path));
  std::string key = MakePathPrefix(working_directory, path);
  for (const std::string& root : roots) {
    const std::string prefix = MakePathPrefix(working_directory, root);
    if (!key.starts_with(prefix)) continue;
    key.pop_back();
    return key.erase(0, std::min(prefix.size(), key.size()));
  }
  return std::nullopt;
}

CommonDirectory::CommonDirectory(std::filesystem::path working_directory)
    : working_directory_(std::move(working_directory)) {}

void CommonDirectory::AddInput(const std::string& path) {
  const std::string prefix = MakePathPrefix(working_directory_, path);
  if (directory_.empty()) {
    is_relative_ = !path.starts_with('/');
    std::error_code ignored;
    directory_ = prefix;
    if (!std::filesystem::is_directory(path, ignored)) directory_.pop_back();
  }
  directory_.erase(std::ranges::mismatch(directory_, prefix).in1, directory_.end());
  directory_.resize(directory_.rfind('/') + 1);
}

std::string CommonDirectory::GetPath() const {
  const std::filesystem::path path = directory_;
  return is_relative_ ? path.lexically_relative(working_directory_) : path;
}

std::string_view GetFileName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace semscene
