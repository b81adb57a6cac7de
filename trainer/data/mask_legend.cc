#include "trainer/data/mask_legend.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "core/description/mask.h"
#include "trainer/data/text_file.h"

namespace semscene {
namespace {

constexpr const char* kVocNames =
    "_background_\naeroplane\nbicycle\nbird\nboat\nbottle\nbus\ncar\ncat\nchair\ncow\ndiningtable\n"
    "dog\nhorse\nmotorbike\nperson\npottedplant\nsheep\nsofa\ntrain\ntvmonitor";

// A name to a line, with ids from 0.
v1::Vocabulary NumberedNames(const std::string& text) {
  v1::Vocabulary names;
  std::istringstream lines(text);
  int id = 0;
  for (std::string line; std::getline(lines, line); ++id) {
    if (FoldedName(line).empty()) continue;
    v1::VocabularyLabel& label = *names.add_labels();
    label.set_name(Printable(TidyName(line)));
    label.set_mask_value(id);
  }
  return names;
}

// labelme's exports list the names beside the masks, or beside their folder.
v1::Vocabulary NamesNear(const std::filesystem::path& folder) {
  for (const char* name : {"class_names.txt", "../class_names.txt"}) {
    const std::filesystem::path file = (folder / name).lexically_normal();
    if (std::error_code absent; !is_regular_file(file, absent)) continue;
    return Concerning(file.string(), [&] { return NumberedNames(ReadTextFile(file).text); });
  }
  return {};
}

// Whether the vocabulary's values are the ones to go by: it has some, and it gives none of the
// masks' own names another id.
bool NumbersAlike(const v1::Vocabulary& vocabulary, const v1::Vocabulary& names) {
  bool has_values = false;
  for (const v1::VocabularyLabel& label : vocabulary.labels()) {
    if (label.mask_value() < 0) continue;
    has_values = true;
    const std::string folded = FoldedName(label.name());
    for (const v1::VocabularyLabel& name : names.labels()) {
      if (label.mask_value() < kColourMaskValue && label.mask_value() != name.mask_value() &&
          FoldedName(name.name()) == folded) {
        return false;
      }
    }
  }
  return has_values;
}

}  // namespace

MaskLegend::MaskLegend(const std::filesystem::path& folder, const v1::Vocabulary* vocabulary)
    : values_(NamesNear(folder)) {
  if (vocabulary != nullptr && NumbersAlike(*vocabulary, values_)) {
    values_ = *vocabulary;
  } else if (!values_.labels().empty()) {
    source_ = Source::kNamesFile;
  } else {
    source_ = Source::kVoc;
    values_ = NumberedNames(kVocNames);
  }
}

std::vector<v1::VocabularyLabel> MaskLegend::NamedLabelsIn(std::string_view png) const {
  const LabelImage mask = DecodeLabelImage(png);
  const auto is_voc = [&](const LabelValue& value) {
    const auto shows = [&](int id) {
      return value.rgb == VocColour(id) && (value.index < 0 || value.index == id);
    };
    return value.transparent || value.index == 255 || shows(255) ||
           std::ranges::any_of(values_.labels(), shows, &v1::VocabularyLabel::mask_value);
  };
  if (assumes_voc() && !std::ranges::all_of(mask.values, is_voc)) {
    throw InvalidInput(
        "nothing says what the mask's values mean; give --vocabulary a CSV of id, label and "
        "concept, or of colour, label and concept");
  }
  std::vector<v1::VocabularyLabel> labels;
  for (const int label : MaskLabels(mask, values_)) {
    if (label >= 0 && source_ != Source::kVocabulary) labels.push_back(values_.labels(label));
  }
  return labels;
}

void MaskLegend::Resolve(const LabelMap& map) {
  if (source_ == Source::kVocabulary) return;
  for (v1::VocabularyLabel& label : *values_.mutable_labels()) {
    label.set_concept_id(map.ConceptOf(label.name()).value_or(-1));
  }
}

}  // namespace semscene
