#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/description/description.h"
#include "core/kernel/kernel.h"
#include "core/kernel/vector_table.h"

namespace semscene {

// The training photos' descriptions, laid out for comparing one photo with many. Rows are numbered
// in the order added. Const methods are thread-safe.
class DescriptionDatabase {
 public:
  // Starts empty. Every description must have the lengths of `like`. Of `kernel`, only the choice
  // of similarities counts.
  DescriptionDatabase(const Description& like, const v1::Kernel& kernel, size_t expected_rows = 0);
  DescriptionDatabase(std::span<const Description> descriptions, const v1::Kernel& kernel);

  void Add(const Description& description);

  size_t size() const { return visual_.size(); }
  // 0, 1, 2 and so on.
  std::span<const uint32_t> all_rows() const { return all_rows_; }

  // With each of `rows`:
  //   V: (1 + cosine) / 2, or 1 / (1 + distance)
  //   C: Σ min(a, b) / Σ max(a, b) of the concepts' shares, or of 1 for each that has 1% or more
  //   S: the Jaccard index of the relations
  std::vector<Similarity> Compare(const Description& photo, std::span<const uint32_t> rows) const;

 private:
  std::vector<float> ConceptRow(const std::vector<float>& shares) const;

  bool visual_by_distance_;
  bool unweighted_concepts_;
  VectorTable visual_;
  size_t concept_count_;
  std::vector<float> concepts_;  // [row][concept, padded].
  std::vector<float> concept_sums_;
  std::vector<Relation> relations_;  // Of all the rows, end to end.
  std::vector<uint32_t> relation_starts_{0};
  std::vector<uint32_t> all_rows_;
};

}  // namespace semscene
