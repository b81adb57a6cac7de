#include <cmath>

#include "trainer/compare/baselines.h"
#include "trainer/fit/tuning.h"

namespace semscene {
namespace {

float SquaredDistance(const std::vector<float>& a, const std::vector<float>& b) {
  float sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

}  // namespace

Guesses GuessByRbfSvms(const Vectors& vectors, const Split& split) {
  const size_t size = split.train.size();
  std::vector<float> distances;
  double mean = 1e-12;
  for (const uint32_t a : split.train) {
    for (const uint32_t b : split.train) {
      mean += distances.emplace_back(SquaredDistance(vectors[a], vectors[b])) / size / size;
    }
  }
  // γ is tuned as a multiple of one over the mean squared distance.
  const auto rbf = [mean](float distance, float gamma) -> float {
    return std::exp(-gamma * distance / mean);
  };
  const auto kernel_of = [&](const std::vector<float>& settings) -> PairKernel {
    return [&, gamma = settings[0]](size_t i, size_t j) {
      return rbf(distances[i * size + j], gamma);
    };
  };
  const Tuned tuned = TuneSvms({{{0.125F, 0.25F, 0.5F, 1, 2, 4, 8, 16}, 3}}, kernel_of,
                               split.labels, {.seed = split.seed});
  KernelMatrix matrix(size);
  matrix.Fill(kernel_of(tuned.settings), 1);
  const std::vector<v1::Svm> svms = TrainSvms(matrix, split.labels, tuned.cost, 1);

  Guesses guesses;
  for (const uint32_t row : split.test) {
    std::vector<float> scores(svms.size());
    for (size_t id = 0; id < svms.size(); ++id) {
      scores[id] = SvmScore(svms[id], [&](size_t i) {
        return rbf(SquaredDistance(vectors[row], vectors[split.train[i]]), tuned.settings[0]);
      });
    }
    guesses.push_back(TopClass(scores));
  }
  return guesses;
}

std::vector<float> ConceptOccurrences(const ConceptMap& mask, size_t concepts) {
  constexpr int kBlocks = 10;
  const ConceptMap blocks = ObjectsFromMask(mask, kBlocks, kBlocks, concepts).map;
  return ObjectsFromMask(blocks, kBlocks, kBlocks, concepts).concepts;
}

}  // namespace semscene
