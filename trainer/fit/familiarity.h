// Fits the rule for "none of these", on training photos alone.
#pragma once

#include <map>
#include <span>

#include "core/description/description.h"
#include "core/encoder/encoder.h"
#include "trainer/fit/fit_options.h"
#include "trainer/fit/labels.h"

namespace semscene {

// Returns how many photos to try as thumbnails: enough for each class's own threshold.
size_t GetThumbnailSampleSize(int class_count);

// The embedding of `square`, which has the encoder's side, once it is shrunk to half of that.
PackedVector ThumbnailEmbedding(const Image& square, Encoder& encoder);

// Sets the model's landmarks, and the cosine with the nearest of them below which a photo is "none
// of these". `thumbnails` are by row; the images of a model that is added to remember theirs.
//
// Each photo with a thumbnail is left out in turn, along with its copies. 0.5% of them fall below
// the result at full size or as thumbnails: a photo is no stranger for being small. Where over 10%
// of a class would, that class gets a lower threshold of its own. With many classes, that of a
// small class is estimated with a variance that is shrunk toward the variance of all classes.
void FitFamiliarity(std::span<const Description> descriptions, const Labels& labels,
                    const std::map<uint32_t, PackedVector>& thumbnails, const FitOptions& options,
                    v1::Model& model);

}  // namespace semscene
