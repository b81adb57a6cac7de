#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <unordered_set>

namespace semscene {

// Whether a name starts with a dot, or is that of a recycle bin, snapshot or thumbnail directory of
// an operating system, a NAS or a photo manager. Names that users also give to their own
// directories, such as "thumbs", match only next to a file or inside a directory of such a program.
bool IsHidden(const std::filesystem::path& path);

// Whether a file is named as an image is. Only for picking files out of a folder: what a file
// really holds is known from its contents.
bool HasImageExtension(const std::filesystem::path& path);

// Called with an empty `error_message` for an image, and with the cause for a directory that cannot
// be listed.
using PhotoCallback =
    std::function<void(const std::filesystem::path& path, const std::string& error_message)>;

// Searches directory trees for images, in order of name. Follows a symbolic link to a directory
// only if no other path leads the search there, so each directory is visited once, under its real
// path where that is possible.
class PhotoWalker {
 public:
  // Called for a hidden directory, and for a visible file that is not named as an image.
  using SkipCallback = std::function<void(const std::filesystem::path& path, bool is_directory)>;

  // Declares a directory that will be passed to Walk(), so that no link into it is followed.
  void AddRoot(const std::filesystem::path& directory);

  void Walk(const std::filesystem::path& directory, const PhotoCallback& on_photo,
            const SkipCallback& on_skip);

 private:
  struct Visit;

  bool IsReachableFromRoot(std::filesystem::path real_path) const;
  void VisitDirectory(const Visit& visit);

  // The real paths of the roots and of the targets of followed links. Other directories are not
  // stored, so memory does not grow with the size of the tree.
  std::unordered_set<std::string> roots_;
};

}  // namespace semscene
