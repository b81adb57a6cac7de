#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/description/description.h"
#include "core/image/image.h"
#include "semscene/v1/model.pb.h"
#include "trainer/fit/labels.h"

namespace semscene {

// A summary of a photo's light and dark that resizing and saving again hardly change, for
// TrainingImage::outline. `square` is the photo stretched to any square.
std::string Outline(const Image& square);

// The labels of a model's images, with each photo's group the row of its first copy: the same
// file, or a photo that looks the same, as a resized or re-saved one does. A class whose photos are
// so alike that they would make too few groups to cross-validate has only the same files grouped.
Labels GroupCopies(const v1::Model& model, std::span<const Description> descriptions, int threads);

}  // namespace semscene
