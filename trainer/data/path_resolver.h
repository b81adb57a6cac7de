#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace semscene {

// Finds the file that a path in a label file refers to. A file system compares bytes, but a label
// file may spell any component in another Unicode normalization form, or pad it with white space.
class PathResolver {
 public:
  // Relative paths start at `base_directory`, which is empty for the working directory.
  explicit PathResolver(std::filesystem::path base_directory);

  // Returns `path` if that file exists, else the spelling that exists, else an empty path. The
  // result is relative if `path` is. Throws if several other spellings exist.
  std::filesystem::path Resolve(const std::filesystem::path& path);

 private:
  // A directory's entries by normalized name.
  using Listing = std::multimap<std::string, std::string>;

  const Listing& ListDirectory(const std::filesystem::path& directory);

  std::filesystem::path base_directory_;
  std::map<std::filesystem::path, Listing> listings_;
};

}  // namespace semscene
