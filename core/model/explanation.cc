#include "core/model/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/description/messages.h"

namespace semscene {
namespace {

constexpr size_t kImagesListed = 6;

// K - K0 for one training image, shared among the three parts.
struct KernelParts {
  double visual = 0;
  double concepts = 0;
  double relations = 0;

  double total() const { return visual + concepts + relations; }
};

KernelParts ShareKernelValue(const Similarity& similarity, const v1::Kernel& kernel) {
  const KernelParts weighted{kernel.visual_weight() * similarity.visual,
                             kernel.concept_weight() * similarity.concepts,
                             kernel.relation_weight() * similarity.relations};
  if (weighted.total() <= 0) return {};
  const double excess = double{KernelValue(similarity, kernel)} - KernelValue({}, kernel);
  const double scale = excess / weighted.total();
  return {weighted.visual * scale, weighted.concepts * scale, weighted.relations * scale};
}

v1::ScoreParts ToScoreParts(const KernelParts& sum, double bias) {
  v1::ScoreParts parts;
  parts.set_total(sum.total() + bias);
  parts.set_visual(sum.visual);
  parts.set_concepts(sum.concepts);
  parts.set_relations(sum.relations);
  parts.set_bias(bias);
  return parts;
}

v1::ScoreParts SplitScore(const v1::Svm& svm, std::span<const KernelParts> kernel_parts,
                          const v1::Kernel& kernel) {
  KernelParts sum;
  for (int i = 0; i < svm.support_size(); ++i) {
    const KernelParts& parts = kernel_parts[svm.support(i)];
    sum.visual += svm.coefficients(i) * parts.visual;
    sum.concepts += svm.coefficients(i) * parts.concepts;
    sum.relations += svm.coefficients(i) * parts.relations;
  }
  // An SVM's coefficients sum to 0 only as nearly as its solver left them.
  const double residue = std::reduce(svm.coefficients().begin(), svm.coefficients().end());
  return ToScoreParts(sum, svm.bias() + residue * KernelValue({}, kernel));
}

v1::ScoreParts Difference(const v1::ScoreParts& a, const v1::ScoreParts& b) {
  return ToScoreParts(
      {a.visual() - b.visual(), a.concepts() - b.concepts(), a.relations() - b.relations()},
      a.bias() - b.bias());
}

// Those of `rows` with the largest positive `value`, largest first. The earlier row wins a tie.
std::vector<uint32_t> LeadingRows(std::span<const uint32_t> rows, const auto& value) {
  std::vector<uint32_t> leading(std::min(kImagesListed, rows.size()));
  std::partial_sort_copy(
      rows.begin(), rows.end(), leading.begin(), leading.end(),
      [&](uint32_t a, uint32_t b) { return std::pair(value(a), b) > std::pair(value(b), a); });
  std::erase_if(leading, [&](uint32_t row) { return value(row) <= 0; });
  return leading;
}

v1::Evidence EvidenceOf(const v1::Model& model, uint32_t row, const Similarity& similarity,
                        double push) {
  const v1::TrainingImage& image = model.images(row);
  v1::Evidence evidence;
  evidence.set_name(image.name());
  evidence.set_class_name(model.classes(image.class_id()));
  evidence.set_push(push);
  evidence.set_similarity(Combined(similarity, model.kernel()));
  evidence.set_visual_similarity(similarity.visual);
  evidence.set_concept_similarity(similarity.concepts);
  evidence.set_relation_similarity(similarity.relations);
  const ConceptMap map{
      image.map_rows(), image.map_cols(), {image.map_cells().begin(), image.map_cells().end()}};
  *evidence.mutable_concept_map() = ToMessage(map, model.vocabulary());
  return evidence;
}

void AddObjects(v1::Description description, v1::Explanation& explanation) {
  std::map<std::string, float> shares;
  for (const v1::ConceptShare& found : description.concepts()) shares[found.name()] = found.share();
  std::ranges::stable_sort(*description.mutable_relations(), std::greater(),
                           [&](const v1::Relation& relation) {
                             return shares[relation.first()] * shares[relation.second()];
                           });
  *explanation.mutable_concepts() = description.concepts();
  for (const v1::Relation& relation : description.relations()) {
    const char* word = relation.kind() == v1::Relation::ABOVE ? "above" : "beside";
    explanation.add_relations(fmt::format("{} {} {}", relation.first(), word, relation.second()));
  }
}

int RunnerUp(const Prediction& prediction) {
  const std::vector<float>& scores = prediction.scores;
  int second = prediction.best == 0 ? 1 : 0;
  for (int id = 0; std::cmp_less(id, scores.size()); ++id) {
    if (id != prediction.best && scores[id] > scores[second]) second = id;
  }
  return second;
}

}  // namespace

v1::Explanation Explain(const Model& model, const Description& photo,
                        const Prediction& prediction) {
  const v1::Model& data = model.data();
  const std::span<const uint32_t> rows = model.database().all_rows();
  const std::vector<Similarity> similarities = model.database().Compare(photo, rows);
  std::vector<KernelParts> kernel_parts(rows.size());
  for (const uint32_t row : model.support()) {
    kernel_parts[row] = ShareKernelValue(similarities[row], data.kernel());
  }

  v1::Explanation explanation;
  AddObjects(ToMessage(photo, data.vocabulary()), explanation);
  const int top = prediction.best;
  const int second = RunnerUp(prediction);
  explanation.set_top_class(data.classes(top));
  explanation.set_runner_up(data.classes(second));
  explanation.set_support_images(model.support().size());
  for (const v1::Svm& svm : data.svms()) {
    *explanation.add_scores() = SplitScore(svm, kernel_parts, data.kernel());
  }
  *explanation.mutable_margin() = Difference(explanation.scores(top), explanation.scores(second));

  std::vector<double> pushes(rows.size());
  for (const auto& [id, sign] : {std::pair(top, 1), std::pair(second, -1)}) {
    const v1::Svm& svm = data.svms(id);
    for (int i = 0; i < svm.support_size(); ++i) {
      pushes[svm.support(i)] += sign * svm.coefficients(i) * kernel_parts[svm.support(i)].total();
    }
  }
  // Lists the rows that lead in `value`, and gives the sum of their pushes.
  const auto list = [&](auto& evidence, const auto& value) {
    double listed = 0;
    for (const uint32_t row : LeadingRows(rows, value)) {
      evidence.Add(EvidenceOf(data, row, similarities[row], pushes[row]));
      listed += pushes[row];
    }
    return listed;
  };
  const double listed =
      list(*explanation.mutable_pushed_for(), [&](uint32_t row) { return pushes[row]; }) +
      list(*explanation.mutable_pushed_against(), [&](uint32_t row) { return -pushes[row]; });
  explanation.set_other_push(std::reduce(pushes.begin(), pushes.end()) - listed);
  list(*explanation.mutable_most_similar(),
       [&](uint32_t row) { return Combined(similarities[row], data.kernel()); });
  return explanation;
}

}  // namespace semscene
