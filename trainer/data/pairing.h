// Which annotation belongs to which photo. See docs/annotations.md.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace semscene {

// What a photo and its annotation files share: "a" for A.jpg, a.json, a.jpg.png and a_mask.png.
std::string PairingKey(const std::filesystem::path& file);

class Pairing {
 public:
  struct Offered {
    std::filesystem::path file;
    std::filesystem::path photo;  // As the file names it, if it does.
    bool named_after_photo = true;
    int rank = 0;  // Where a photo has several, the lowest wins.
  };

  // `files` are all those in `root`, the folder of annotations, which is empty for a single file.
  Pairing(std::span<const std::filesystem::path> photos, const std::filesystem::path& root,
          std::span<const std::filesystem::path> files);

  bool IsPhoto(const std::filesystem::path& file);

  void Offer(const Offered& annotation);

  // For each photo that has one, which of the offers it is, counted from 0. Throws if in doubt.
  std::map<std::filesystem::path, size_t> Pairs() const;

 private:
  using Folders = std::vector<std::string>;  // From the innermost out.

  struct Claim {
    std::pair<int, int> merit;  // How well the paths agree, then the negated rank.
    size_t offer = 0;
    const std::filesystem::path* rival = nullptr;  // Another photo that it fits as well.
  };

  struct Photo {
    std::set<std::filesystem::path> spellings;  // Of its path, in the list that was given.
    std::filesystem::path real;
    Folders folders;
    bool in_root = false;
    std::vector<Claim> claims;
  };

  std::filesystem::path RealPath(const std::filesystem::path& file);

  std::map<std::filesystem::path, std::filesystem::path> real_folders_;
  std::map<std::string, std::vector<Photo>> photos_;  // By PairingKey().
  std::set<std::string> photo_folder_names_;
  // The real folder and the key of each image in the root that cannot be a mask.
  std::set<std::pair<std::filesystem::path, std::string>> images_in_root_;
  std::vector<std::filesystem::path> offered_files_;
};

}  // namespace semscene
