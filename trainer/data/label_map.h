// From the labels that annotations use to a vocabulary's concepts.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "semscene/v1/model.pb.h"

namespace semscene {

// Counts the uses of labels. Those that differ only as FoldedName() allows are one.
class LabelTally {
 public:
  void Add(const std::string& label, int mask_value = -1);

  // Each label as its own concept, in order of name: the kMaxConcepts most used, if there are more.
  v1::Vocabulary AsVocabulary() const;

  // Such as "tree (12), car (3)": the most used of the labels that `vocabulary` does not know.
  std::string Unmapped(const v1::Vocabulary& vocabulary) const;

 private:
  struct Uses {
    std::map<std::string, int> spellings;
    int count = 0;
    int mask_value = -1;
  };

  std::map<std::string, Uses> labels_;
};

// Looks a name up among a vocabulary's labels, and then among its concepts.
class LabelMap {
 public:
  explicit LabelMap(const v1::Vocabulary& vocabulary);

  // -1 for a label that means "unlabelled"; nothing for an unknown one.
  std::optional<int> ConceptOf(const std::string& label) const;

 private:
  std::map<std::string, int> concepts_;
};

// The spelling with the highest count; of equals, the first.
const std::string& CommonestSpelling(const std::map<std::string, int>& counts);

}  // namespace semscene
