#include "core/kernel/database.h"

#include <bitset>
#include <numeric>

#include "base/error.h"
#include "core/simd/simd.h"

namespace semscene {
namespace {

float Total(const std::vector<float>& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0F);
}

}  // namespace

DescriptionDatabase::DescriptionDatabase(const Description& like, const v1::Kernel& kernel,
                                         size_t expected_rows)
    : visual_by_distance_(kernel.visual_by_distance()),
      unweighted_concepts_(kernel.unweighted_concepts()),
      visual_(like.visual.values.size(), expected_rows),
      concept_count_(like.objects.concepts.size()) {}

DescriptionDatabase::DescriptionDatabase(std::span<const Description> descriptions,
                                         const v1::Kernel& kernel)
    : DescriptionDatabase(descriptions.front(), kernel, descriptions.size()) {
  for (const Description& description : descriptions) Add(description);
}

std::vector<float> DescriptionDatabase::ConceptRow(const std::vector<float>& shares) const {
  if (shares.size() != concept_count_) {
    throw InvalidInput("a description has {} concepts where the model has {}", shares.size(),
                       concept_count_);
  }
  std::vector<float> row = shares;
  row.resize(simd::RoundUp(concept_count_, simd::kFloatBlock));
  if (unweighted_concepts_) {
    for (float& share : row) share = share >= kLeastPresentShare ? 1 : 0;
  }
  return row;
}

void DescriptionDatabase::Add(const Description& description) {
  all_rows_.push_back(size());
  visual_.Add(description.visual);
  const std::vector<float> concepts = ConceptRow(description.objects.concepts);
  concepts_.insert(concepts_.end(), concepts.begin(), concepts.end());
  concept_sums_.push_back(Total(concepts));
  const std::vector<Relation>& relations = description.objects.relations;
  relations_.insert(relations_.end(), relations.begin(), relations.end());
  relation_starts_.push_back(relations_.size());
}

std::vector<Similarity> DescriptionDatabase::Compare(const Description& photo,
                                                     std::span<const uint32_t> rows) const {
  const VectorTable::Query query = visual_.Prepare(photo.visual);
  const std::vector<float> visual =
      visual_by_distance_ ? visual_.Distances(query, rows) : visual_.Cosines(query, rows);

  std::vector<float> shared_area(rows.size());
  const std::vector<float> concepts = ConceptRow(photo.objects.concepts);
  simd::SumsOfMinima(concepts, concepts_.data(), rows, shared_area);
  const float area = Total(concepts);

  std::bitset<Relation::kIds> has;
  for (const Relation relation : photo.objects.relations) has.set(relation.id);

  std::vector<Similarity> similarities(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t start = relation_starts_[rows[i]];
    const uint32_t end = relation_starts_[rows[i] + 1];
    int shared_relations = 0;
    for (uint32_t r = start; r < end; ++r) shared_relations += has[relations_[r].id] ? 1 : 0;
    similarities[i] = {
        .visual = visual_by_distance_ ? 1 / (1 + visual[i]) : (1 + visual[i]) / 2,
        .concepts = Jaccard(area, concept_sums_[rows[i]], shared_area[i]),
        .relations = Jaccard(photo.objects.relations.size(), end - start, shared_relations)};
  }
  return similarities;
}

}  // namespace semscene
