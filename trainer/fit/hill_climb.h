#pragma once

#include <functional>
#include <vector>

namespace semscene {

// The values that one setting may take, and the one to start from.
struct Axis {
  std::vector<float> values;
  size_t start = 0;
};

// Steps to a neighbouring value of one setting at a time, for as long as that lowers `loss` by
// more than chance would on so many `photos`, and returns the value reached on each axis. Calls
// `loss` once at most for any point.
std::vector<float> HillClimb(const std::vector<Axis>& axes, size_t photos,
                             const std::function<double(const std::vector<float>&)>& loss);

}  // namespace semscene
