#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "trainer/compare/baselines.h"

namespace semscene {
namespace {

// A node is a concept, or a pair of concepts that are both present.
struct NodeState {
  std::pair<int, int> node;
  int state = 0;
};

constexpr std::array<float, 3> kExtentEdges = {kLeastPresentShare, 0.15F, 0.4F};
constexpr int kExtents = kExtentEdges.size() + 1;  // Absent, small, medium and large.
constexpr int kLayouts = 4;                        // Apart, above, below and beside.
constexpr double kPseudoCount = 0.5;

int LayoutOf(const Objects& objects, int a, int b) {
  const auto has = [&](Relation relation) {
    return std::ranges::binary_search(objects.relations, relation);
  };
  const bool above = has(Relation::Above(a, b));
  const bool below = has(Relation::Above(b, a));
  if (above != below) return above ? 1 : 2;
  return above || has(Relation::Beside(a, b)) ? 3 : 0;
}

std::vector<NodeState> Observe(const Objects& objects) {
  std::vector<NodeState> states;
  std::vector<int> present;
  for (size_t id = 0; id < objects.concepts.size(); ++id) {
    const int extent =
        std::ranges::upper_bound(kExtentEdges, objects.concepts[id]) - kExtentEdges.begin();
    states.push_back({{id, id}, extent});
    if (extent == 0) continue;
    for (const int other : present) states.push_back({{other, id}, LayoutOf(objects, other, id)});
    present.push_back(id);
  }
  return states;
}

// The tables of one scene.
class SceneCounts {
 public:
  void Add(const std::vector<NodeState>& states) {
    for (const auto& [node, state] : states) ++counts_[node][state];
  }

  double LogLikelihood(const std::vector<NodeState>& states) {
    double sum = 0;
    for (const auto& [node, state] : states) {
      double total = 0;
      for (const int count : counts_[node]) total += count + kPseudoCount;
      sum += std::log((counts_[node][state] + kPseudoCount) / total);
    }
    return sum;
  }

 private:
  static_assert(kExtents == kLayouts);
  std::map<std::pair<int, int>, std::array<int, kExtents>> counts_;
};

}  // namespace

Guesses GuessByBayesianNetwork(const std::vector<Objects>& objects, const Split& split) {
  std::vector<SceneCounts> scenes(split.labels.classes);
  for (size_t i = 0; i < split.train.size(); ++i) {
    scenes[split.labels.class_of[i]].Add(Observe(objects[split.train[i]]));
  }
  Guesses guesses;
  for (const uint32_t row : split.test) {
    const std::vector<NodeState> states = Observe(objects[row]);
    std::vector<float> scores(scenes.size());
    for (size_t id = 0; id < scenes.size(); ++id) scores[id] = scenes[id].LogLikelihood(states);
    guesses.push_back(TopClass(scores));
  }
  return guesses;
}

}  // namespace semscene
