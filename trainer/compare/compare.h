#pragma once

#include <optional>

#include "semscene/v1/comparison.pb.h"
#include "semscene/v1/model.pb.h"
#include "trainer/data/annotations.h"
#include "trainer/data/dataset.h"
#include "trainer/fit/fit_options.h"

namespace semscene {

struct CompareOptions {
  int per_class = 100;
  int splits = 10;
  // In f32.
  v1::Encoder fast;
  std::optional<v1::Encoder> accurate;
  FitOptions fit;
};

// The paper's protocol, on its four methods and ours. Without `annotations`, only on those that
// need none. The same photos and seed give the same figures on any number of threads.
v1::Comparison Compare(const Dataset& dataset, const Annotations* annotations,
                       const CompareOptions& options);

}  // namespace semscene
