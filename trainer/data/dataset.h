#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/skipped_entries.h"

namespace semscene {

struct LabelledPhoto {
  std::filesystem::path path;
  std::string
      name;  // Its path from its class folder on, or as a CSV gives it, such as "coast/2019/a.jpg".
  int class_id = 0;
};

struct Dataset {
  std::vector<std::string> classes;  // Sorted.
  std::vector<LabelledPhoto> photos;
  std::vector<std::string> notes;  // How the sources were interpreted, where that is not obvious.

  std::vector<std::filesystem::path> Paths() const;
};

struct DatasetOptions {
  // The level below a source directory whose names are the classes. If absent, it is 1, and a
  // layout that suggests another level is an error.
  std::optional<int> class_depth;
  // The classes of the model to evaluate or extend, which help to recognize the layout.
  std::vector<std::string> known_classes;
  int threads = 1;
};

// Each of `sources` holds a folder for each class, or is a CSV of path and label; classes of the
// same name are one. Throws, saying what to do, if the layout is wrong or a class is empty.
Dataset ReadDataset(std::span<const std::filesystem::path> sources,
                    const DatasetOptions& options = {});

// For an error about a class with too few images: returns a clause such as "; 2 of its files
// cannot be read, such as a.jpg: <cause>", or an empty string. `failures` is from
// PhotoReader::Failures().
std::string DescribeClassFailures(const Dataset& dataset, const std::string& class_name,
                                  std::vector<std::string> failures);

// The photos in `folder` and below, in order of name, without the masks that lie beside them.
// Other entries are counted in `skipped`, unless it is null.
std::vector<std::filesystem::path> ListPhotos(const std::filesystem::path& folder,
                                              SkippedEntries* skipped = nullptr);

}  // namespace semscene
