#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/kernel/database.h"
#include "core/model/model_file.h"

namespace semscene {

struct Prediction {
  std::vector<float> scores;  // For each class, like the probabilities.
  std::vector<float> probabilities;
  int best = 0;
  bool familiar = true;  // False for "none of these".
};

// softmax(scores / temperature).
std::vector<float> Probabilities(std::span<const float> scores, float temperature);

// A trained model, ready to score descriptions. Immutable and thread-safe.
class Model {
 public:
  // `file.model` must have passed CheckModel().
  explicit Model(ModelFile file);

  // Without the training images' vectors, which the tables here now hold.
  const v1::Model& data() const { return file_.model; }
  const std::string& version() const { return file_.version; }
  const DescriptionDatabase& database() const { return database_; }
  // The training images that any SVM uses, ascending.
  std::span<const uint32_t> support() const { return support_; }

  // A photo with no embedding counts as familiar.
  Prediction Predict(const Description& photo) const;

 private:
  bool IsFamiliar(const PackedVector& embedding, int class_id, uint32_t similar_image) const;

  ModelFile file_;
  DescriptionDatabase database_;
  std::vector<uint32_t> support_;
  DescriptionDatabase support_database_;  // The same rows again, side by side for a quick scan.
  std::vector<float> coefficients_;       // [class][place in support_, padded].
  VectorTable landmarks_;                 // Their embeddings.
  std::set<int> blank_class_ids_;         // The classes that have a blank training image.
};

}  // namespace semscene
