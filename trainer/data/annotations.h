#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/description/concept_map.h"
#include "core/image/image.h"
#include "semscene/v1/model.pb.h"
#include "trainer/data/annotation_files.h"
#include "trainer/data/label_map.h"
#include "trainer/data/mask_legend.h"

namespace semscene {

// What people marked in a set of photos: masks, or the shapes of LabelMe, labelme or COCO. See
// docs/annotations.md. Thread-safe.
//
// A file that cannot be used is left out and noted. If that befalls most of them, something else is
// wrong, such as the vocabulary, and the first cause is thrown.
class Annotations {
 public:
  // Pairs `photos` with the annotations in `path`, a folder or a file. Without a vocabulary, their
  // labels are the concepts. Throws if no photo has one, or if a pairing is in doubt.
  Annotations(const std::filesystem::path& path, std::optional<v1::Vocabulary> vocabulary,
              std::span<const std::filesystem::path> photos, int threads = 1);

  const v1::Vocabulary& vocabulary() const { return vocabulary_; }

  bool Has(const std::filesystem::path& photo) const { return annotations_.contains(photo); }

  // The mask of a photo that Has() one, and whose upright size is `size`. If it turns out not to
  // have the photo's shape, it is left out: the result is all unlabelled.
  ConceptMap MaskOf(const std::filesystem::path& photo, Size size) const;

  // Lines for the user on what was skipped or left unmapped. Call it after the masks were used.
  std::vector<std::string> Notes() const;

 private:
  void TallyMasks(const v1::Vocabulary* vocabulary, int threads, LabelTally& tally);
  void TallyDrawings(LabelTally& tally);
  ConceptMap ReadMask(const Annotation& annotation, Size size, int orientation) const;
  void CheckFailures() const;

  std::map<std::filesystem::path, Annotation> annotations_;  // By photo.
  std::map<std::filesystem::path, MaskLegend> legends_;      // By folder of masks.
  v1::Vocabulary vocabulary_;
  LabelMap label_map_{vocabulary_};
  std::vector<std::string> notes_;
  size_t total_ = 0;  // Of the annotations and the files that failed.

  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, std::string> failures_;  // By file, or by photo.
};

}  // namespace semscene
