// Replaces a large model's budgeted SVMs by exact ones from libsvm, to show what the budget costs.
// Needs 16 bytes for each pair of one class's support images.
//
// usage: semscene-full-scan MODEL OUTPUT

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/cores.h"
#include "base/parallel.h"
#include "core/description/messages.h"
#include "core/model/model.h"
#include "trainer/fit/svm.h"

namespace semscene {
namespace {

// Trains on a working set, and adds the photos that violate their margins, until there are none.
class ExactTrainer {
 public:
  explicit ExactTrainer(const ModelFile& file)
      : model_(file), labels_{.classes = file.model.classes_size()} {
    for (const v1::TrainingImage& image : file.model.images()) {
      descriptions_.push_back(StoredDescription(image));
      labels_.group_of.push_back(labels_.size());
      labels_.class_of.push_back(image.class_id());
    }
  }

  v1::Svm Train(int class_id) const {
    // The budgeted SVM already knows roughly which photos lie near the margin.
    std::set<uint32_t> working = WithinMargin(model_.data().svms(class_id), class_id, 1.1);
    while (true) {
      v1::Svm svm = TrainOn({working.begin(), working.end()}, class_id);
      const size_t before = working.size();
      working.merge(WithinMargin(svm, class_id, 0.99));
      if (working.size() == before) return svm;
    }
  }

 private:
  std::vector<float> KernelRow(size_t row, std::span<const uint32_t> others) const {
    std::vector<float> values;
    for (const Similarity& similarity : model_.database().Compare(descriptions_[row], others)) {
      values.push_back(KernelValue(similarity, model_.data().kernel()));
    }
    return values;
  }

  std::set<uint32_t> WithinMargin(const v1::Svm& svm, int class_id, double margin) const {
    const std::vector<uint32_t> support(svm.support().begin(), svm.support().end());
    std::vector<double> scores(labels_.size());
    ParallelFor(scores.size(), UsableCores(), [&](size_t row, int) {
      const std::vector<float> kernel = KernelRow(row, support);
      scores[row] = SvmScore(svm, [&, i = 0](size_t) mutable { return kernel[i++]; });
    });
    std::set<uint32_t> rows;
    for (uint32_t row = 0; row < scores.size(); ++row) {
      if ((labels_.class_of[row] == class_id ? 1 : -1) * scores[row] < margin) rows.insert(row);
    }
    return rows;
  }

  v1::Svm TrainOn(const std::vector<uint32_t>& rows, int class_id) const {
    std::vector<std::vector<float>> kernel(rows.size());
    ParallelFor(rows.size(), UsableCores(),
                [&](size_t i, int) { kernel[i] = KernelRow(rows[i], rows); });
    KernelMatrix matrix(rows.size());
    matrix.Fill([&](size_t i, size_t j) { return kernel[i][j]; }, UsableCores());
    const double weight =
        MemberWeight(labels_.ClassSizes()[class_id], labels_.size(), labels_.classes);
    v1::Svm svm =
        matrix.TrainSvm(labels_.Subset(rows), model_.database().all_rows().first(rows.size()),
                        class_id, model_.data().training().cost(), weight);
    for (uint32_t& place : *svm.mutable_support()) place = rows[place];
    return svm;
  }

  Model model_;
  Labels labels_;
  std::vector<Description> descriptions_;
};

}  // namespace
}  // namespace semscene

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: semscene-full-scan MODEL OUTPUT");
  semscene::ModelFile file = semscene::ReadModelFile(argv[1]);
  const semscene::ExactTrainer trainer(file);
  for (int id = 0; id < file.model.classes_size(); ++id)
    *file.model.mutable_svms(id) = trainer.Train(id);
  semscene::WriteModelFile(file.model, argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
