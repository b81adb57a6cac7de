#include "trainer/data/dataset.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/photo_files.h"
#include "base/text.h"
#include "core/image/label_image.h"
#include "trainer/data/label_file.h"
#include "trainer/data/layout.h"
#include "trainer/data/pairing.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// A photo has more kinds of pixel than this, even in grey or from a palette.
constexpr size_t kMostLabelsInAMask = 64;

bool LooksLikeAMask(const fs::path& png) {
  try {
    return DecodeLabelImage(ReadFile(png, kMaxImageBytes)).values.size() <= kMostLabelsInAMask;
  } catch (const Error&) {
    return false;
  }
}

// Leaves out masks that lie beside their photos, as a.png or a_mask.png beside a.jpg.
void DropMasks(std::vector<fs::path>& files) {
  const auto key = [](const fs::path& file) {
    return file.parent_path().string() + '/' + PairingKey(file);
  };
  std::map<std::string, std::vector<fs::path>> namesakes;
  for (const fs::path& file : files) namesakes[key(file)].push_back(file);
  std::set<fs::path> masks;
  for (auto& [name, group] : namesakes) {
    if (group.size() < 2) continue;
    // If all of them could be masks, the one with the shortest name is the photo.
    std::ranges::stable_sort(group, {}, [](const fs::path& file) { return file.native().size(); });
    std::vector<fs::path> found;
    std::ranges::copy_if(group, std::back_inserter(found), [](const fs::path& file) {
      return LowerCaseExtension(file) == ".png" && LooksLikeAMask(file);
    });
    masks.insert(found.begin() + (found.size() == group.size() ? 1 : 0), found.end());
  }
  std::erase_if(files, [&](const fs::path& file) { return masks.contains(file); });
}

// Adds the directories that are `depth` levels below `root / prefix`, relative to `root`.
void CollectDirectories(const fs::path& root, const fs::path& prefix, int depth,
                        std::map<fs::path, ClassDirectory>& directories) {
  if (depth == 0) {
    directories[prefix].path = root / prefix;
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(root / prefix)) {
    if (std::error_code broken_link; entry.is_directory(broken_link) && !IsHidden(entry.path())) {
      CollectDirectories(root, prefix / entry.path().filename(), depth - 1, directories);
    }
  }
}

// Appends the directories at `depth` below `root`. Images above that depth go in `stray_images`.
void ListClassDirectories(const fs::path& root, int depth, std::vector<ClassDirectory>& directories,
                          std::vector<fs::path>& stray_images, SkippedEntries& skipped) {
  const std::vector<fs::path> photos = ListPhotos(root, &skipped);
  std::map<fs::path, ClassDirectory> by_prefix;
  CollectDirectories(root, {}, depth, by_prefix);
  if (by_prefix.empty() && depth > 1) {
    throw InvalidInput("{}: there is no directory at --class-depth {}", root.string(), depth);
  }
  if (by_prefix.empty()) {
    throw InvalidInput("{}: found {} class folders; put each class in its own folder, such as {}{}",
                       root.string(), photos.empty() ? "no photos and no" : "photos but no",
                       (root / "coast/").string(),
                       photos.empty() ? "" : ", or if this is one class, name the folder above it");
  }
  for (const fs::path& photo : photos) {
    const fs::path relative = photo.lexically_relative(root);
    fs::path prefix;
    for (const fs::path& component : relative | std::views::take(depth)) prefix /= component;
    if (const auto directory = by_prefix.find(prefix); directory != by_prefix.end()) {
      directory->second.images.push_back(relative.lexically_relative(prefix));
    } else {
      stray_images.push_back(photo);
    }
  }
  directories.append_range(by_prefix | std::views::values | std::views::as_rvalue);
}

void AddClassDirectory(const ClassDirectory& directory, PhotosByClass& by_class) {
  const fs::path name = directory.path.filename();
  std::vector<LabelledPhoto>& photos = by_class[Composed(name.string())];
  for (const fs::path& image : directory.images) {
    photos.push_back({directory.path / image, Printable((name / image).string())});
  }
}

}  // namespace

std::vector<fs::path> Dataset::Paths() const {
  std::vector<fs::path> paths;
  paths.reserve(photos.size());
  for (const LabelledPhoto& photo : photos) paths.push_back(photo.path);
  return paths;
}

Dataset ReadDataset(std::span<const fs::path> sources, const DatasetOptions& options) {
  std::vector<ClassDirectory> directories;
  std::vector<fs::path> stray_images;
  std::vector<fs::path> label_files;
  SkippedEntries skipped;
  for (const fs::path& source : sources) {
    std::error_code error;
    const std::string extension = LowerCaseExtension(source);
    if (is_directory(source, error)) {
      ListClassDirectories(source, options.class_depth.value_or(1), directories, stray_images,
                           skipped);
    } else if (error) {
      throw InvalidInput("{}: {}", source.string(), AsciiLowerCase(error.message()));
    } else if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
      label_files.push_back(source);
    } else {
      throw InvalidInput("{}: this is neither a folder of classes nor a .csv of path and label",
                         source.string());
    }
  }
  Dataset dataset;
  if (std::string note = DescribeSkippedEntries(skipped); !note.empty())
    dataset.notes.push_back(std::move(note));
  PhotosByClass by_class;
  for (const ClassDirectory& directory : directories) AddClassDirectory(directory, by_class);
  for (const fs::path& file : label_files) AddLabelFile(file, by_class, dataset.notes);
  if (!options.class_depth) {
    dataset.notes.append_range(
        CheckLayout(directories, options.known_classes, by_class.size(), options.threads));
  }
  if (!stray_images.empty()) {
    throw InvalidInput("{}: this photo is in no class folder; move it into one, or elsewhere",
                       stray_images.front().string());
  }
  for (auto& [name, photos] : by_class) {
    if (name == kNoneLabel || name != Printable(name)) {
      throw InvalidInput("\"{}\" cannot be the name of a class, as it is {}; rename it",
                         Printable(name),
                         name == kNoneLabel ? "the label for no class" : "not printable UTF-8");
    }
    if (photos.empty()) {
      throw InvalidInput("the class \"{}\" has no photos; add some, or remove its folder", name);
    }
    for (LabelledPhoto& photo : photos) {
      photo.class_id = dataset.classes.size();
      dataset.photos.push_back(std::move(photo));
    }
    dataset.classes.push_back(name);
  }
  return dataset;
}

std::string DescribeClassFailures(const Dataset& dataset, const std::string& class_name,
                                  std::vector<std::string> failures) {
  const int class_id = FindName(dataset.classes, class_name) - dataset.classes.begin();
  std::ranges::sort(failures);
  std::vector<std::string_view> matches;
  for (const LabelledPhoto& photo : dataset.photos) {
    if (photo.class_id != class_id) continue;
    const std::string prefix = Printable(photo.path.string()) + ": ";
    const auto line = std::ranges::lower_bound(failures, prefix);
    if (line != failures.end() && line->starts_with(prefix)) matches.emplace_back(*line);
  }
  if (matches.empty()) return "";
  return fmt::format("; {} of its files cannot be read, such as {}", matches.size(),
                     matches.front());
}

std::vector<fs::path> ListPhotos(const fs::path& folder, SkippedEntries* skipped) {
  std::vector<fs::path> photos;
  PhotoWalker().Walk(
      folder,
      [&](const fs::path& path, const std::string& error_message) {
        if (!error_message.empty()) throw InvalidInput("{}: {}", path.string(), error_message);
        photos.push_back(path);
      },
      [&](const fs::path& path, bool is_directory) {
        if (skipped != nullptr) skipped->Add(path, is_directory);
      });
  DropMasks(photos);
  return photos;
}

}  // namespace semscene
