#include "core/description/mask.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/error.h"
#include "core/image/orientation.h"

namespace semscene {
namespace {

constexpr int kVoidId = 255;

int VocId(int rgb) {
  for (int id = 0; id <= kVoidId; ++id) {
    if (VocColour(id) == rgb) return id;
  }
  return -1;
}

// The ways to get a mask value from a pixel, or -1. Where two explain a mask equally well the
// earlier wins: programs that optimise a PNG keep its colours, but renumber its palette.
constexpr std::array<int (*)(const LabelValue&), 4> kMaskReadings = {
    [](const LabelValue& value) { return kColourMaskValue + value.rgb; },
    [](const LabelValue& value) { return value.grey; },
    [](const LabelValue& value) { return value.index; },
    [](const LabelValue& value) { return value.index < 0 ? VocId(value.rgb) : -1; }};

bool IsBlankMaskValue(int value) {
  return value == 0 || value == kVoidId || value == kColourMaskValue ||
         value == kColourMaskValue + 0xffffff;
}

struct MaskReading {
  std::vector<int> labels;
  int known = 0;
  std::vector<LabelValue> unknown;
};

MaskReading ReadMaskAs(int (*reading)(const LabelValue&), const LabelImage& mask,
                       const v1::Vocabulary& vocabulary) {
  MaskReading result;
  const auto& labels = vocabulary.labels();
  for (const LabelValue& pixel : mask.values) {
    const int value = reading(pixel);
    const auto label = std::ranges::find(labels, value, &v1::VocabularyLabel::mask_value);
    const bool known = !pixel.transparent && value >= 0 && label != labels.end();
    result.labels.push_back(known ? label - labels.begin() : -1);
    if (known) {
      ++result.known;
    } else if (!pixel.transparent && !IsBlankMaskValue(value)) {
      result.unknown.push_back(pixel);
    }
  }
  return result;
}

}  // namespace

int VocColour(int id) {
  int rgb = 0;
  for (int bit = 0; bit < 8; ++bit) rgb |= (id >> bit & 1) << (23 - bit % 3 * 8 - bit / 3);
  return rgb;
}

std::vector<int> MaskLabels(const LabelImage& mask, const v1::Vocabulary& vocabulary) {
  std::optional<MaskReading> best;
  for (const auto reading : kMaskReadings) {
    MaskReading next = ReadMaskAs(reading, mask, vocabulary);
    // The count of known values of a reading that fails only picks the value to complain of.
    if (!best || std::pair(next.unknown.empty(), next.known) >
                     std::pair(best->unknown.empty(), best->known)) {
      best = std::move(next);
    }
  }
  if (best->unknown.empty()) return best->labels;
  const LabelValue& pixel = best->unknown.front();
  const int number = pixel.grey >= 0 ? pixel.grey : pixel.index;
  if (number < 0) {
    throw InvalidInput("the mask has pixels of colour #{:06x}, which the vocabulary does not list",
                       pixel.rgb);
  }
  throw InvalidInput("the mask has pixels of value {}, which is no id in the vocabulary", number);
}

bool HaveSameShape(Size a, Size b) {
  const auto aspect = [](Size size) { return std::log(size.width) - std::log(size.height); };
  return std::abs(aspect(a) - aspect(b)) <= 0.05;
}

ConceptMap AlignWithPhoto(ConceptMap mask, Size drawn_on, Size photo, int orientation) {
  if (HaveSameShape(drawn_on, photo)) return mask;
  if (!HaveSameShape(UprightSize(drawn_on, orientation), photo)) {
    throw InvalidInput("the mask is {} x {} pixels, which is not the shape of its photo, {} x {}",
                       drawn_on.width, drawn_on.height, photo.width, photo.height);
  }
  const Size turned = TurnUpright(mask.cells, {mask.cols, mask.rows}, orientation);
  return {turned.height, turned.width, std::move(mask.cells)};
}

ConceptMap DecodeMask(std::string_view png, const v1::Vocabulary& vocabulary, Size photo,
                      int orientation) {
  LabelImage mask = DecodeLabelImage(png);
  std::vector<uint8_t> concepts;
  for (const int label : MaskLabels(mask, vocabulary)) {
    const int id = label < 0 ? -1 : vocabulary.labels(label).concept_id();
    concepts.push_back(id < 0 ? kUnlabelled : id);
  }
  for (uint8_t& cell : mask.cells) cell = concepts[cell];
  return AlignWithPhoto({mask.size.height, mask.size.width, std::move(mask.cells)}, mask.full_size,
                        photo, orientation);
}

}  // namespace semscene
