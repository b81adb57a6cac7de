#include "trainer/data/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "trainer/data/directory_names.h"
#include "trainer/data/level_similarity.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// A top-level directory, with the subdirectories that could be the classes instead.
struct ClassCandidate {
  fs::path path;
  std::string name;
  bool is_known_class = false;
  size_t image_count = 0;
  // The images under each subdirectory, by its folded name. Dates, sources and repetitions of
  // `name` are not classes, so the search descends through them.
  std::map<std::string, std::vector<fs::path>> subdirectories;
  bool is_container = false;  // Whether every image is in `subdirectories`.
  fs::path example;           // One of `subdirectories`, relative to `path`.
  fs::path class_root;        // The deepest directory that contains all of `subdirectories`.
};

using ClassCandidates = std::span<const ClassCandidate>;

// Returns the prefix of `directory` that ends at its first possible class name, or an empty path.
fs::path FindInnerClassDirectory(const fs::path& directory, const std::string& outer_name) {
  fs::path prefix;
  for (const fs::path& component : directory) {
    prefix /= component;
    const std::string& name = component.native();
    if (!IsGroupingName(name) && !ContainsDate(name) &&
        (FoldedName(name) != FoldedName(outer_name) || IsIndexName(name))) {
      return prefix;
    }
  }
  return {};
}

ClassCandidate MakeClassCandidate(const ClassDirectory& directory) {
  ClassCandidate candidate{.path = directory.path,
                           .name = directory.path.filename().string(),
                           .image_count = directory.images.size(),
                           .is_container = !directory.images.empty(),
                           .class_root = directory.path};
  std::map<fs::path, std::vector<fs::path>> images_by_parent;
  for (const fs::path& image : directory.images) {
    images_by_parent[image.parent_path()].push_back(directory.path / image);
  }
  for (const auto& [parent, images] : images_by_parent) {
    const fs::path inner = FindInnerClassDirectory(parent, candidate.name);
    if (inner.empty()) {
      candidate.is_container = false;
      continue;
    }
    candidate.subdirectories[FoldedName(inner.filename().string())].append_range(images);
    const fs::path root = (directory.path / inner).parent_path();
    if (candidate.example.empty()) {
      candidate.example = inner;
      candidate.class_root = root;
    }
    while (std::ranges::mismatch(candidate.class_root, root).in1 != candidate.class_root.end()) {
      candidate.class_root = candidate.class_root.parent_path();
    }
  }
  return candidate;
}

std::string SuggestInnerClasses(const ClassCandidate& candidate) {
  return fmt::format("pass --class-depth {} if the classes are directories such as {}",
                     1 + std::ranges::distance(candidate.example),
                     (candidate.name / candidate.example).string());
}

Error MakeLayoutError(const ClassCandidate& candidate, std::string_view cause,
                      std::string_view remedy) {
  return InvalidInput("{}: {}; {}, or pass --class-depth 1 if \"{}\" is a class",
                      candidate.path.parent_path().string(), cause, remedy, candidate.name);
}

// train/ beside test/.
void RejectSiblingSplits(ClassCandidates candidates) {
  std::vector<const ClassCandidate*> suspects;
  for (const ClassCandidate& candidate : candidates) {
    if (!candidate.is_known_class && HasSplitWord(candidate.name)) suspects.push_back(&candidate);
  }
  for (const ClassCandidate* suspect : suspects) {
    std::vector<std::string> names;
    std::vector<std::string> roots;
    for (const ClassCandidate* other : suspects) {
      if (other != suspect && !AreSiblingSplits(suspect->name, other->name)) continue;
      names.push_back(other->name);
      roots.push_back(other->class_root.string());
    }
    if (names.size() < 2) continue;
    throw MakeLayoutError(*suspect,
                          fmt::format(R"(the directories "{}" are dataset splits, not classes)",
                                      fmt::join(names, R"(", ")")),
                          fmt::format("pass one split ({})", fmt::join(roots, " or ")));
  }
}

// images/ beside masks/.
void RejectAnnotationDirectories(ClassCandidates candidates) {
  const auto find_named = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find_if(candidates, [&](const ClassCandidate& candidate) {
      return !candidate.is_known_class && std::ranges::contains(names, FoldedName(candidate.name));
    });
  };
  if (const auto images = find_named({"images", "photos", "jpegimages"});
      images != candidates.end() &&
      find_named({"masks", "annotations", "labels", "segmentationclass"}) != candidates.end()) {
    throw InvalidInput(
        "{}: the directories hold photos and annotations, not classes; sort the photos in {} into "
        "a directory for each class and pass that, or list them in a CSV of path and label",
        images->path.parent_path().string(), images->path.string());
  }
}

// seg_train/seg_train/<class>, as an archive unpacks, or train/<class> beside a flat directory.
void RejectWrapperDirectory(const ClassCandidate& candidate, ClassCandidates candidates,
                            size_t class_count) {
  if (!candidate.is_container || candidate.subdirectories.size() < 2) return;
  const fs::path parent = candidate.path.parent_path();
  bool has_sibling = false;
  bool has_nested_sibling = false;
  for (const ClassCandidate& other : candidates) {
    if (&other == &candidate || other.path.parent_path() != parent) continue;
    has_sibling = true;
    has_nested_sibling |= !other.subdirectories.empty();
  }
  const bool is_wrapper = IsGroupingName(candidate.name)
                              ? !has_nested_sibling
                              : !has_sibling && (class_count == 1 || HasSplitWord(candidate.name) ||
                                                 canonical(parent).filename() == candidate.name);
  if (!is_wrapper) return;
  throw MakeLayoutError(
      candidate,
      fmt::format(R"(the directory "{}" holds only further directories)", candidate.name),
      fmt::format("pass {} if those are the classes", candidate.class_root.string()));
}

// more/coast/ beside coast/, or where the model has the class "coast".
void RejectNestedClasses(const ClassCandidate& candidate,
                         const std::set<std::string>& class_names) {
  const size_t nested_class_count = std::ranges::count_if(
      candidate.subdirectories | std::views::keys,
      [&](const auto& name) { return class_names.contains(name) && !IsIndexName(name); });
  if (nested_class_count >= 2 ||
      (candidate.is_container && nested_class_count == candidate.subdirectories.size())) {
    throw MakeLayoutError(
        candidate,
        fmt::format(R"(the directory "{}" holds directories that are named after classes)",
                    candidate.name),
        fmt::format("pass {} itself, apart from any class directories beside it",
                    candidate.class_root.string()));
  }
}

// c/coast/ and f/forest/, or 2019/coast/ and 2020/forest/. `example` has subdirectories.
void RejectGroupingNames(ClassCandidates candidates, const ClassCandidate& example) {
  const auto is_bucket = [](const ClassCandidate& candidate) {
    return candidate.is_container &&
           std::ranges::all_of(candidate.subdirectories | std::views::keys, [&](const auto& name) {
             return IsAlphabeticalBucket(candidate.name, name);
           });
  };
  if (2 * std::ranges::count_if(candidates, is_bucket) > std::ssize(candidates)) {
    const ClassCandidate& bucket = *std::ranges::find_if(candidates, is_bucket);
    throw MakeLayoutError(bucket, "the directories group their subdirectories by initial letter",
                          SuggestInnerClasses(bucket));
  }
  if (std::ranges::all_of(candidates, IsGroupingName, &ClassCandidate::name)) {
    throw MakeLayoutError(example, "the directories are named like dates, batches or sources",
                          SuggestInnerClasses(example));
  }
}

// alice/coast/ and bob/coast/ have the same structure as coast/alice/ and coast/bob/, so the images
// must decide.
void RejectSharedSubdirectories(ClassCandidates candidates, const ClassCandidate& example,
                                int threads) {
  std::vector<NestedImage> images;
  std::map<std::string, std::set<std::string>> outer_names;  // By subdirectory name.
  size_t image_count = 0;
  for (const ClassCandidate& candidate : candidates) {
    image_count += candidate.image_count;
    const std::string outer_name = Composed(candidate.name);
    for (const auto& [name, paths] : candidate.subdirectories) {
      outer_names[name].insert(outer_name);
      for (const fs::path& path : paths) images.push_back({path, outer_name, name});
    }
  }
  const size_t shared_image_count = std::ranges::count_if(
      images, [&](const NestedImage& image) { return outer_names[image.inner_name].size() > 1; });
  if (outer_names.size() < 2 || 4 * shared_image_count < image_count) return;
  if (IsOuterLevelDominant(std::move(images), threads)) return;
  throw MakeLayoutError(example,
                        "the directories have subdirectories of the same names, and the images do "
                        "not show that the top level names the classes",
                        SuggestInnerClasses(example));
}

}  // namespace

std::vector<std::string> CheckLayout(std::span<const ClassDirectory> directories,
                                     std::span<const std::string> known_classes, size_t class_count,
                                     int threads) {
  const auto known_names =
      known_classes | std::views::transform(FoldedName) | std::ranges::to<std::set>();
  std::set<std::string> class_names = known_names;
  std::vector<ClassCandidate> candidates;
  for (const ClassDirectory& directory : directories) {
    ClassCandidate& candidate = candidates.emplace_back(MakeClassCandidate(directory));
    candidate.is_known_class = known_names.contains(FoldedName(candidate.name));
    class_names.insert(FoldedName(candidate.name));
  }

  RejectSiblingSplits(candidates);
  RejectAnnotationDirectories(candidates);
  for (const ClassCandidate& candidate : candidates) {
    if (candidate.is_known_class) continue;
    RejectWrapperDirectory(candidate, candidates, known_classes.size() + class_count);
    RejectNestedClasses(candidate, class_names);
    if (IsSplitName(candidate.name)) {
      throw MakeLayoutError(
          candidate,
          fmt::format(R"(the directory "{}" is named like a dataset split)", candidate.name),
          candidate.is_container ? SuggestInnerClasses(candidate) : "move it elsewhere");
    }
  }

  // One known class establishes the level of the others.
  const auto example = std::ranges::find_if(
      candidates, [](const ClassCandidate& candidate) { return !candidate.example.empty(); });
  if (example == candidates.end() ||
      std::ranges::any_of(candidates, &ClassCandidate::is_known_class)) {
    return {};
  }
  RejectGroupingNames(candidates, *example);
  RejectSharedSubdirectories(candidates, *example, threads);
  const auto merged = std::ranges::find_if(candidates, [](const ClassCandidate& candidate) {
    return candidate.is_container && candidate.subdirectories.size() > 1;
  });
  if (merged == candidates.end()) return {};
  return {Printable(fmt::format(R"(the classes are the top-level directories, such as "{}"; {})",
                                merged->name, SuggestInnerClasses(*merged)))};
}

}  // namespace semscene
