// PNG masks as concept maps. See docs/annotations.md.
#pragma once

#include <string_view>
#include <vector>

#include "core/description/concept_map.h"
#include "core/image/image.h"
#include "core/image/label_image.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

// A label's mask value is an id below 65536, or this plus a colour as 0xRRGGBB.
inline constexpr int kColourMaskValue = 1 << 24;

// The colour, as 0xRRGGBB, that Pascal VOC and labelme give an id from 0 to 255.
int VocColour(int id);

// For each of the mask's values, its label's place in the vocabulary, or -1 for "unlabelled".
//
// The pixels are read as the vocabulary's colours, as grey ids, as palette indices or as
// VocColour() ids, whichever explains them best. Unless the vocabulary says otherwise, 0, 255,
// black, white and transparent mean "unlabelled"; any other unknown value is an error.
std::vector<int> MaskLabels(const LabelImage& mask, const v1::Vocabulary& vocabulary);

// Whether one size is the other scaled, give or take some cropping.
bool HaveSameShape(Size a, Size b);

// Fits `mask`, drawn on an image of size `drawn_on`, to an upright photo that is stored with this
// EXIF orientation: it is turned if only the stored photo has its shape. Throws if neither has.
ConceptMap AlignWithPhoto(ConceptMap mask, Size drawn_on, Size photo, int orientation);

// All of the above. Safe on any bytes: the result has at most kMaxMaskSide cells a side.
ConceptMap DecodeMask(std::string_view png, const v1::Vocabulary& vocabulary, Size photo,
                      int orientation = 1);

}  // namespace semscene
