#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace semscene {

// One of `count` parts of a job.
struct Shard {
  size_t index = 0;
  size_t count = 1;

  // From "I/N".
  static Shard Parse(std::string_view text);

  // Whether the photo with this key (see ShardKeys) belongs to this shard.
  bool Holds(std::string_view key) const;

  bool operator==(const Shard&) const = default;
};

// Defines the text that is hashed to assign a photo to a shard: its path relative to a root
// directory, so that it depends on neither the listing order nor the mount point. A job stores
// this, so that a later run on a subset of the inputs assigns each photo as before.
struct ShardKeys {
  // The key is the file name alone, as in jobs whose .job file has version 1.
  bool use_file_name = false;
  // A path is relative to the first of these that contains it.
  std::vector<std::string> roots;

  // Returns nullopt if no root contains `path`.
  std::optional<std::string> FindKey(const std::filesystem::path& working_directory,
                                     const std::string& path) const;

  bool operator==(const ShardKeys&) const = default;
};

// Computes the deepest directory that contains every input.
class CommonDirectory {
 public:
  explicit CommonDirectory(std::filesystem::path working_directory);

  // `path` names a file or a directory.
  void AddInput(const std::string& path);

  // The result is relative to the working directory if the first input was. Requires an input.
  std::string GetPath() const;

 private:
  std::filesystem::path working_directory_;
  std::string directory_;  // Absolute, with a trailing slash.
  bool is_relative_ = false;
};

std::string_view GetFileName(std::string_view path);

}  // namespace semscene
