#include "trainer/data/label_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "core/description/concept_map.h"

namespace semscene {
namespace {

constexpr size_t kMaxListedLabels = 50;

// The names with their counts negated, so that they sort with the most used first.
using Ranking = std::vector<std::pair<int, std::string>>;

}  // namespace

const std::string& CommonestSpelling(const std::map<std::string, int>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void LabelTally::Add(const std::string& label, int mask_value) {
  Uses& uses = labels_[FoldedName(label)];
  ++uses.spellings[label];
  ++uses.count;
  uses.mask_value = std::max(uses.mask_value, mask_value);
}

v1::Vocabulary LabelTally::AsVocabulary() const {
  const LabelMap blanks({});
  Ranking ranking;
  for (const auto& [name, uses] : labels_) {
    if (!blanks.ConceptOf(name)) ranking.emplace_back(-uses.count, name);
  }
  std::ranges::sort(ranking);
  ranking.resize(std::min<size_t>(ranking.size(), kMaxConcepts));
  std::ranges::sort(ranking, {}, &Ranking::value_type::second);
  v1::Vocabulary vocabulary;
  for (const auto& [rank, name] : ranking) {
    const Uses& uses = labels_.at(name);
    v1::VocabularyLabel& label = *vocabulary.add_labels();
    label.set_name(CommonestSpelling(uses.spellings));
    label.set_mask_value(uses.mask_value);
    label.set_concept_id(vocabulary.concepts_size());
    vocabulary.add_concepts(label.name());
  }
  return vocabulary;
}

std::string LabelTally::Unmapped(const v1::Vocabulary& vocabulary) const {
  const LabelMap map(vocabulary);
  Ranking ranking;
  for (const auto& [name, uses] : labels_) {
    if (!map.ConceptOf(name)) ranking.emplace_back(-uses.count, CommonestSpelling(uses.spellings));
  }
  std::ranges::sort(ranking);
  std::vector<std::string> items;
  for (const auto& [rank, name] : ranking) {
    if (items.size() == kMaxListedLabels) {
      items.push_back(fmt::format("and {} more", ranking.size() - kMaxListedLabels));
      break;
    }
    items.push_back(fmt::format("{} ({})", name, -rank));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

LabelMap::LabelMap(const v1::Vocabulary& vocabulary) {
  for (const v1::VocabularyLabel& label : vocabulary.labels()) {
    concepts_.emplace(FoldedName(label.name()), label.concept_id());
  }
  for (int id = 0; id < vocabulary.concepts_size(); ++id) {
    concepts_.emplace(FoldedName(vocabulary.concepts(id)), id);
  }
  for (const char* blank : {"_background_", "__background__", "__ignore__"}) {
    concepts_.emplace(FoldedName(blank), -1);
  }
}

std::optional<int> LabelMap::ConceptOf(const std::string& label) const {
  const auto entry = concepts_.find(FoldedName(label));
  return entry == concepts_.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace semscene
