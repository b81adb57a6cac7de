#include "trainer/fit/near_duplicate_index.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "core/simd/simd.h"

namespace semscene {
namespace {

constexpr size_t kOutlineSize = kOutlineTerms * kOutlineTerms;
constexpr size_t kSketchSize = 2 * simd::kByteBlock;
// The outlines of different photos have a cosine of about 0, with a standard deviation of 0.1.
constexpr float kMinOutlineCosine = 0.8F;
constexpr float kMinSketchCosine = 0.7F;

// Returns evenly spaced elements of `visual`: enough to rule out nearly every pair.
PackedVector MakeSketch(const PackedVector& visual) {
  PackedVector sketch{std::vector<int8_t>(kSketchSize)};
  for (size_t i = 0; i < kSketchSize; ++i) {
    sketch.values[i] = visual.values[i * visual.values.size() / kSketchSize];
  }
  return sketch;
}

// The outline of a nearly flat image carries too little information, and becomes all zeros.
PackedVector PackOutline(std::string_view bytes) {
  PackedVector outline{{bytes.begin(), bytes.end()}};
  if (2 * std::ranges::count(outline.values, 0) > std::ssize(outline.values)) {
    outline.values.clear();
  }
  outline.values.resize(kOutlineSize);
  return outline;
}

// Returns the upper quartile of the cosine distances from a sample of `rows`, which copies of the
// query among them hardly affect.
float ComputeTypicalDistance(const VectorTable& table, const VectorTable::Query& query,
                             std::span<const uint32_t> rows) {
  constexpr size_t kSampleSize = 64;
  const auto sample =
      rows | std::views::stride(1 + rows.size() / kSampleSize) | std::ranges::to<std::vector>();
  std::vector<float> cosines = table.Cosines(query, sample);
  std::ranges::sort(cosines);
  return 1 - cosines[cosines.size() / 4];
}

}  // namespace

NearDuplicateIndex::NearDuplicateIndex(size_t visual_size, size_t expected_row_count)
    // Different photos seldom exceed 0.8 on a network's long vector, but often do on a short one.
    : min_visual_cosine_(visual_size > 2000 ? 0.9F : 0.99F),
      visuals_(visual_size, expected_row_count),
      sketches_(kSketchSize),
      outlines_(kOutlineSize) {}

void NearDuplicateIndex::Add(const PackedVector& visual, std::string_view outline, int class_id) {
  visuals_.Add(visual);
  sketches_.Add(MakeSketch(visual));
  outlines_.Add(PackOutline(outline));
  rows_by_class_[class_id].push_back(rows_.size());
  class_ids_.push_back(class_id);
  rows_.push_back(rows_.size());
}

NearDuplicateIndex::Query NearDuplicateIndex::Prepare(const PackedVector& visual,
                                                      std::string_view outline) const {
  return {visuals_.Prepare(visual), sketches_.Prepare(MakeSketch(visual)),
          outlines_.Prepare(PackOutline(outline))};
}

void NearDuplicateIndex::VisitMatches(const Query& query, size_t row_count,
                                      const auto& on_match) const {
  const auto rows = std::span(rows_).first(row_count);
  const std::vector<float> sketch_cosines = sketches_.Cosines(query.sketch, rows);
  const std::vector<float> outline_cosines = outlines_.Cosines(query.outline, rows);
  for (const uint32_t& row : rows) {
    const bool is_match = outline_cosines[row] >= kMinOutlineCosine ||
                          (sketch_cosines[row] >= kMinSketchCosine &&
                           visuals_.Cosines(query.visual, {&row, 1})[0] >= min_visual_cosine_);
    if (is_match && !on_match(row)) return;
  }
}

std::optional<uint32_t> NearDuplicateIndex::FindFirstMatch(const Query& query,
                                                           size_t row_count) const {
  std::optional<uint32_t> first;
  VisitMatches(query, row_count, [&](uint32_t row) {
    first = row;
    return false;
  });
  return first;
}

std::vector<uint32_t> NearDuplicateIndex::FindDistinctMatches(const Query& query, size_t row_count,
                                                              float max_distance_ratio) const {
  std::map<int, std::vector<uint32_t>> candidates_by_class;
  VisitMatches(query, row_count, [&](uint32_t row) {
    candidates_by_class[class_ids_[row]].push_back(row);
    return true;
  });
  std::vector<uint32_t> matches;
  for (const auto& [class_id, candidates] : candidates_by_class) {
    const auto test_candidates = [&](const VectorTable& table, const VectorTable::Query& vector,
                                     float min_cosine) {
      const float max_distance =
          max_distance_ratio * ComputeTypicalDistance(table, vector, rows_by_class_.at(class_id));
      for (const auto [row, cosine] :
           std::views::zip(candidates, table.Cosines(vector, candidates))) {
        if (cosine >= min_cosine && 1 - cosine < max_distance) matches.push_back(row);
      }
    };
    test_candidates(outlines_, query.outline, kMinOutlineCosine);
    test_candidates(visuals_, query.visual, min_visual_cosine_);
  }
  std::ranges::sort(matches);
  matches.erase(std::ranges::unique(matches).begin(), matches.end());
  return matches;
}

}  // namespace semscene
