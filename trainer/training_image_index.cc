#include "trainer/training_image_index.h"

#include "base/sha256.h"
#include "core/description/messages.h"
#include "trainer/fit/copies.h"

namespace semscene {

TrainingImageIndex::TrainingImageIndex(const v1::Model& model)
    : side_(model.encoder().side()),
      near_duplicates_(model.standardisation().mean_size(), model.images_size()) {
  for (const v1::TrainingImage& image : model.images()) {
    content_hashes_.insert(image.content_hash());
    near_duplicates_.Add(StoredDescription(image).visual, image.outline(), image.class_id());
  }
}

TrainingMatch TrainingImageIndex::FindMatch(std::string_view file_contents, const Image& image,
                                            const PackedVector& visual) const {
  // Stricter than grouping for cross-validation, because a false match discards a test image.
  constexpr float kMaxDistanceRatio = 0.1F;
  if (content_hashes_.contains(Sha256(file_contents))) return TrainingMatch::kIdentical;
  const auto query = near_duplicates_.Prepare(visual, Outline(Resize(image, {side_, side_})));
  return near_duplicates_.FindDistinctMatches(query, near_duplicates_.size(), kMaxDistanceRatio)
                 .empty()
             ? TrainingMatch::kNone
             : TrainingMatch::kNearDuplicate;
}

}  // namespace semscene
