#include "trainer/data/pairing.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/file.h"
#include "base/photo_files.h"
#include "base/text.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// More than any count of folders.
constexpr int kSameFolder = 10'000;

std::vector<std::string> FoldersOutwards(const fs::path& file) {
  std::vector<std::string> names;
  for (const fs::path& name : file.parent_path()) names.insert(names.begin(), name.string());
  return names;
}

int SharedFolders(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

std::string PairingKey(const fs::path& file) {
  const fs::path stem = HasImageExtension(file.stem()) ? file.stem().stem() : file.stem();
  std::string key = FoldedName(stem.string());
  constexpr std::string_view kSuffix = " mask";
  if (key.ends_with(kSuffix)) key.resize(key.size() - kSuffix.size());
  return key;
}

Pairing::Pairing(std::span<const fs::path> photos, const fs::path& root,
                 std::span<const fs::path> files) {
  const std::string real_root = root.empty() ? "" : (canonical(root) / "").string();
  for (const fs::path& path : photos) {
    const fs::path real = RealPath(path);
    std::vector<Photo>& namesakes = photos_[PairingKey(path)];
    const auto known = std::ranges::find_if(
        namesakes, [&](const Photo& photo) { return photo.real.native() == real.native(); });
    if (known != namesakes.end()) {
      known->spellings.insert(path);
      continue;
    }
    const bool in_root = !root.empty() && real.native().starts_with(real_root);
    namesakes.push_back(
        {{path}, real, FoldersOutwards(absolute(path).lexically_normal()), in_root});
    photo_folder_names_.insert(namesakes.back().folders.front());
  }
  for (const fs::path& file : files) {
    if (HasImageExtension(file) && (LowerCaseExtension(file) != ".png" || IsPhoto(file))) {
      images_in_root_.emplace(RealPath(file).parent_path(), PairingKey(file));
    }
  }
}

fs::path Pairing::RealPath(const fs::path& file) {
  const auto [folder, added] = real_folders_.try_emplace(file.parent_path());
  if (std::error_code ignored; added) {
    folder->second = weakly_canonical(absolute(file).parent_path(), ignored);
  }
  return folder->second / file.filename();
}

bool Pairing::IsPhoto(const fs::path& file) {
  const auto namesakes = photos_.find(PairingKey(file));
  return namesakes != photos_.end() &&
         std::ranges::count(namesakes->second, RealPath(file), &Photo::real) > 0;
}

void Pairing::Offer(const Offered& annotation) {
  const size_t offer = offered_files_.size();
  const fs::path& file = offered_files_.emplace_back(annotation.file);
  // Files are renamed along with their photos, which leaves the name inside them stale.
  const bool by_own_name = annotation.named_after_photo && photos_.contains(PairingKey(file));
  const auto namesakes = photos_.find(PairingKey(by_own_name ? file : annotation.photo));
  if (namesakes == photos_.end()) return;

  const fs::path folder = RealPath(file).parent_path();
  const fs::path inner = (folder / annotation.photo).lexically_normal();
  const Folders own_folders = FoldersOutwards(absolute(file).lexically_normal());
  const Folders inner_folders = FoldersOutwards(annotation.photo);
  const Folders& named = by_own_name || inner_folders.empty() ? own_folders : inner_folders;
  const bool sorted_like_photos = photo_folder_names_.contains(named.front());
  const bool beside_its_photo =
      annotation.named_after_photo && images_in_root_.contains({folder, PairingKey(file)});
  const std::string stem = file.stem().string();
  const std::string inner_name = annotation.photo.filename().string();

  int best = 0;
  std::vector<Photo*> fits;
  for (Photo& photo : namesakes->second) {
    const bool here = by_own_name ? photo.real.parent_path() == folder : photo.real == inner;
    const int shared = here ? kSameFolder
                            : std::max(SharedFolders(photo.folders, own_folders),
                                       SharedFolders(photo.folders, inner_folders));
    // In these cases it is that of another photo, which is not among ours.
    if ((shared == 0 && sorted_like_photos) || (!here && beside_its_photo && photo.in_root))
      continue;
    const std::string name = photo.real.filename().string();
    const int fit = 4 * shared + (name == stem || name == inner_name ? 2 : 0) +
                    (photo.real.stem() == stem ? 1 : 0);
    if (fit > best) fits.clear();
    best = std::max(best, fit);
    if (fit == best) fits.push_back(&photo);
  }
  for (Photo* photo : fits) {
    const Photo* rival = photo == fits.front() ? fits.back() : fits.front();
    photo->claims.push_back({{best / 4, -annotation.rank},
                             offer,
                             rival == photo ? nullptr : &*rival->spellings.begin()});
  }
}

std::map<fs::path, size_t> Pairing::Pairs() const {
  std::map<fs::path, size_t> pairs;
  for (const auto& [key, namesakes] : photos_) {
    for (const Photo& photo : namesakes) {
      std::vector<Claim> claims = photo.claims;
      if (claims.empty()) continue;
      std::ranges::stable_sort(claims, std::greater(), &Claim::merit);
      const std::string name = photo.spellings.begin()->string();
      const std::string file = offered_files_[claims[0].offer].string();
      if (claims[0].rival != nullptr) {
        throw InvalidInput(
            "cannot tell whether {} belongs to {} or to {}; put the annotations in folders named "
            "as the photos' folders are, or rename the photos",
            file, name, claims[0].rival->string());
      }
      if (claims.size() > 1 && claims[1].merit == claims[0].merit) {
        throw InvalidInput(
            "cannot tell whether {} or {} annotates {}; give --annotations a path that holds only "
            "one, or put them in folders named as the photos' folders are",
            file, offered_files_[claims[1].offer].string(), name);
      }
      for (const fs::path& path : photo.spellings) pairs[path] = claims[0].offer;
    }
  }
  return pairs;
}

}  // namespace semscene
