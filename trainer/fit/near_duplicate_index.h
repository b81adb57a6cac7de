#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/description/packed_vector.h"
#include "core/kernel/vector_table.h"

namespace semscene {

// The side of the block of DCT coefficients in an outline.
inline constexpr int kOutlineTerms = 12;

// Finds the images that look the same as a query image. Outlines (see Outline()) find resized
// copies, whose texture differs; visual vectors find those that are slightly cropped or mirrored.
// Rows are numbered in the order added. Const methods are thread-safe.
class NearDuplicateIndex {
 public:
  struct Query {
    VectorTable::Query visual;
    VectorTable::Query sketch;
    VectorTable::Query outline;
  };

  // Every visual vector must have `visual_size` elements.
  NearDuplicateIndex(size_t visual_size, size_t expected_row_count);

  void Add(const PackedVector& visual, std::string_view outline, int class_id);
  Query Prepare(const PackedVector& visual, std::string_view outline) const;
  size_t size() const { return rows_.size(); }

  // Returns the first match among the first `row_count` rows.
  std::optional<uint32_t> FindFirstMatch(const Query& query, size_t row_count) const;

  // Returns the matches among the first `row_count` rows whose cosine distance from `query` is less
  // than `max_distance_ratio` times the typical distance of their class from it. The ratio rules
  // out images that are alike only because the whole class is, as with a fixed camera.
  std::vector<uint32_t> FindDistinctMatches(const Query& query, size_t row_count,
                                            float max_distance_ratio) const;

 private:
  // Calls on_match(row) for each match, in ascending order, until it returns false.
  void VisitMatches(const Query& query, size_t row_count, const auto& on_match) const;

  float min_visual_cosine_;
  VectorTable visuals_;
  VectorTable sketches_;
  VectorTable outlines_;
  std::vector<uint32_t> rows_;  // 0, 1, 2 and so on.
  std::vector<int> class_ids_;
  std::map<int, std::vector<uint32_t>> rows_by_class_;
};

}  // namespace semscene
