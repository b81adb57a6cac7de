#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "core/description/concept_map.h"

namespace semscene {

// "first above second" or "first beside second", as one small number.
struct Relation {
  static constexpr uint32_t kIds = 1U << 17;

  static Relation Above(uint32_t upper, uint32_t lower) { return {upper << 9 | lower << 1}; }
  // Left and right are the same.
  static Relation Beside(uint32_t a, uint32_t b) {
    return {std::min(a, b) << 9 | std::max(a, b) << 1 | 1};
  }

  int first() const { return id >> 9; }
  int second() const { return id >> 1 & 0xff; }
  bool beside() const { return (id & 1) != 0; }
  auto operator<=>(const Relation&) const = default;

  uint32_t id = 0;
};

// The relations of a map's objects, ascending and without repeats.
//
// An object is a connected region of one concept that covers at least 0.5% of the map. Two objects
// that share a border have one relation: "above" if more of that border has one of them on top
// than runs up and down, and otherwise "beside".
std::vector<Relation> FindRelations(const ConceptMap& map);

}  // namespace semscene
