// The semantic kernel of Ri, Pak, Rim and Ju; docs/method.md has the formulas.
#pragma once

#include <cmath>

#include "semscene/v1/model.pb.h"

namespace semscene {

// How alike two photos are in each part of their descriptions, from 0 to 1.
struct Similarity {
  float visual = 0;
  float concepts = 0;
  float relations = 0;
};

// The size of an intersection over the size of the union, from the sizes of the two sets and of
// the intersection. Two empty sets give 1.
inline float Jaccard(float a, float b, float shared) {
  return a + b > 0 ? shared / (a + b - shared) : 1;
}

inline float Combined(const Similarity& similarity, const v1::Kernel& kernel) {
  return kernel.visual_weight() * similarity.visual +
         kernel.concept_weight() * similarity.concepts +
         kernel.relation_weight() * similarity.relations;
}

inline float KernelValue(const Similarity& similarity, const v1::Kernel& kernel) {
  return std::exp((Combined(similarity, kernel) - 1) / kernel.sigma_squared());
}

}  // namespace semscene
