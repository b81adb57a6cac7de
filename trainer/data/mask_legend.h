#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "semscene/v1/model.pb.h"
#include "trainer/data/label_map.h"

namespace semscene {

// What the values mean in one folder's masks. See docs/annotations.md.
class MaskLegend {
 public:
  // `vocabulary` is null if the user gave none.
  MaskLegend(const std::filesystem::path& folder, const v1::Vocabulary* vocabulary);

  // Whether nothing names the values, so that only masks in Pascal VOC's colours can be read.
  bool assumes_voc() const { return source_ == Source::kVoc; }

  // The labels in a mask that need mapping to concepts by name. Throws if it cannot be read.
  std::vector<v1::VocabularyLabel> NamedLabelsIn(std::string_view png) const;

  // Gives those labels their concepts.
  void Resolve(const LabelMap& map);

  // For DecodeMask(), after Resolve().
  const v1::Vocabulary& values() const { return values_; }

 private:
  enum class Source { kVocabulary, kNamesFile, kVoc };

  Source source_ = Source::kVocabulary;
  v1::Vocabulary values_;
};

}  // namespace semscene
