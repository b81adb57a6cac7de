#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "core/description/packed_vector.h"
#include "core/image/image.h"
#include "semscene/v1/model.pb.h"
#include "trainer/fit/near_duplicate_index.h"

namespace semscene {

enum class TrainingMatch { kNone, kIdentical, kNearDuplicate };

// Recognizes the images that a model was trained on. Const methods are thread-safe.
class TrainingImageIndex {
 public:
  // `model` must have passed CheckModel(), and still hold its images' visual vectors.
  explicit TrainingImageIndex(const v1::Model& model);

  // `image` is the decoded `file_contents`, and `visual` is the model's visual vector of it.
  TrainingMatch FindMatch(std::string_view file_contents, const Image& image,
                          const PackedVector& visual) const;

 private:
  int side_;
  std::unordered_set<std::string> content_hashes_;
  NearDuplicateIndex near_duplicates_;
};

}  // namespace semscene
