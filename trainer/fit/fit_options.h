#pragma once

#include <cstddef>
#include <cstdint>

#include "base/progress.h"

namespace semscene {

inline constexpr int kFolds = 5;

struct FitOptions {
  uint64_t seed = 1;
  int threads = 1;
  Progress progress;
  // The most support images that a model may have, which bounds the time that a photo takes.
  size_t max_support = 4096;
  // The most rounds of the iterative solver, which is used above `max_support` photos.
  int max_solver_rounds = 20;
};

}  // namespace semscene
