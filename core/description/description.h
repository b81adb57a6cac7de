#pragma once

#include <vector>

#include "core/description/concept_map.h"
#include "core/description/packed_vector.h"
#include "core/description/relations.h"

namespace semscene {

// Where a concept is only present or absent, it is present from this share of the area.
inline constexpr float kLeastPresentShare = 0.01F;

// What is in a photo and where.
struct Objects {
  std::vector<float> concepts;      // C: each concept's share of the area, in vocabulary order.
  std::vector<Relation> relations;  // S: ascending.
  ConceptMap map;
};

// From the shares of a grid's cells, laid out as CellShares() gives them.
Objects ObjectsFromShares(const std::vector<float>& shares, int rows, int cols, size_t concepts);

// From a mask, with a rows x cols grid laid over it.
Objects ObjectsFromMask(const ConceptMap& mask, int rows, int cols, size_t concepts);

// All that is kept of a photo, and all that classifying it needs.
struct Description {
  PackedVector visual;  // V.
  Objects objects;
  PackedVector embedding;  // For "none of these".
  bool is_blank = false;   // See IsBlankImage().
};

}  // namespace semscene
