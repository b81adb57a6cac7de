#include "trainer/fit/hill_climb.h"

#include <cmath>
#include <set>

namespace semscene {

std::vector<float> HillClimb(const std::vector<Axis>& axes, size_t photos,
                             const std::function<double(const std::vector<float>&)>& loss) {
  const double least_gain = 0.5 / std::sqrt(photos);
  const auto values_at = [&](const std::vector<size_t>& point) {
    std::vector<float> values(axes.size());
    for (size_t i = 0; i < axes.size(); ++i) values[i] = axes[i].values[point[i]];
    return values;
  };
  std::vector<size_t> best(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) best[i] = axes[i].start;
  double best_loss = loss(values_at(best));
  std::set<std::vector<size_t>> tried{best};

  const auto step = [&](size_t axis, int direction) {
    std::vector<size_t> point = best;
    point[axis] += direction;  // Below 0 it wraps round, past the end.
    if (point[axis] >= axes[axis].values.size() || !tried.insert(point).second) return false;
    const double point_loss = loss(values_at(point));
    if (point_loss >= best_loss * (1 - least_gain)) return false;
    best = point;
    best_loss = point_loss;
    return true;
  };
  for (std::vector<size_t> before; before != best;) {
    before = best;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      while (step(axis, 1) || step(axis, -1)) {
      }
    }
  }
  return values_at(best);
}

}  // namespace semscene
