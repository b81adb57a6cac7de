#include "core/model/model.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/description/messages.h"
#include "core/simd/simd.h"

namespace semscene {
namespace {

std::vector<uint32_t> SupportOf(const v1::Model& model) {
  std::set<uint32_t> used;
  for (const v1::Svm& svm : model.svms()) used.insert(svm.support().begin(), svm.support().end());
  return {used.begin(), used.end()};
}

}  // namespace

std::vector<float> Probabilities(std::span<const float> scores, float temperature) {
  const float peak = std::ranges::max(scores);
  std::vector<float> probabilities(scores.size());
  float total = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    total += probabilities[i] = std::exp((scores[i] - peak) / temperature);
  }
  for (float& probability : probabilities) probability /= total;
  return probabilities;
}

Model::Model(ModelFile file)
    : file_(std::move(file)),
      database_(StoredDescription(data().images(0)), data().kernel(), data().images_size()),
      support_(SupportOf(data())),
      support_database_(StoredDescription(data().images(0)), data().kernel(), support_.size()),
      landmarks_(data().images(0).embedding().values().size(), data().landmarks_size()) {
  for (const uint32_t row : data().landmarks()) {
    landmarks_.Add(StoredDescription(data().images(row)).embedding);
  }
  for (const uint32_t row : support_) support_database_.Add(StoredDescription(data().images(row)));
  for (v1::TrainingImage& image : *file_.model.mutable_images()) {
    database_.Add(StoredDescription(image));
    if (image.is_blank()) blank_class_ids_.insert(image.class_id());
    image.clear_visual();
    image.clear_embedding();
  }

  for (const v1::Svm& svm : data().svms()) {
    const size_t start = coefficients_.size();
    coefficients_.resize(start + simd::RoundUp(support_.size(), simd::kFloatBlock));
    for (int i = 0; i < svm.support_size(); ++i) {
      const size_t place = std::ranges::lower_bound(support_, svm.support(i)) - support_.begin();
      coefficients_[start + place] += svm.coefficients(i);
    }
  }
}

Prediction Model::Predict(const Description& photo) const {
  const std::vector<Similarity> similarities =
      support_database_.Compare(photo, support_database_.all_rows());
  std::vector<float> kernel_row(simd::RoundUp(support_.size(), simd::kFloatBlock));
  for (size_t i = 0; i < support_.size(); ++i) {
    kernel_row[i] = KernelValue(similarities[i], data().kernel());
  }

  Prediction prediction{.scores = std::vector<float>(data().svms_size())};
  simd::MultiplyVector(coefficients_.data(), kernel_row, prediction.scores);
  for (int i = 0; i < data().svms_size(); ++i) prediction.scores[i] += data().svms(i).bias();
  prediction.probabilities = Probabilities(prediction.scores, data().temperature());
  prediction.best = std::ranges::max_element(prediction.scores) - prediction.scores.begin();

  const size_t nearest = std::ranges::max_element(kernel_row) - kernel_row.begin();
  prediction.familiar =
      (!photo.is_blank || blank_class_ids_.contains(prediction.best)) &&
      IsFamiliar(photo.embedding, prediction.best, support_.empty() ? 0 : support_[nearest]);
  return prediction;
}

bool Model::IsFamiliar(const PackedVector& embedding, int class_id, uint32_t similar_image) const {
  if (embedding.values.empty() || landmarks_.size() == 0) return true;
  const float leniency =
      class_id < data().class_leniency_size() ? data().class_leniency(class_id) : 0;
  const float enough = data().familiar_cosine() - leniency;
  const VectorTable::Query query = landmarks_.Prepare(embedding);
  // One near landmark settles it. The similar image is nearly always one; failing that, those
  // stored next to it, which are of its class.
  const size_t first =
      std::ranges::lower_bound(data().landmarks(), similar_image) - data().landmarks().begin();
  for (size_t tried = 0; tried < landmarks_.size();) {
    std::vector<uint32_t> rows(std::min(1 + 3 * tried, landmarks_.size() - tried));
    for (uint32_t& row : rows) row = (first + tried++) % landmarks_.size();
    if (std::ranges::max(landmarks_.Cosines(query, rows)) >= enough) return true;
  }
  return false;
}

}  // namespace semscene
