#include "trainer/fit/near_duplicate_index.h"

#include <random>
#include <string>
#include <vector>

#include "support/files.h"

namespace semscene {
namespace {

std::string FlipSigns(std::string outline, int count, std::mt19937& random) {
  for (int i = 0; i < count; ++i) outline[random() % outline.size()] *= -1;
  return outline;
}

// Returns the distinct matches of row 3's outline among 20 that differ from a common one by
// `flip_count` random sign flips.
std::vector<uint32_t> FindOutlineMatches(int flip_count) {
  std::mt19937 random(1);
  const PackedVector zero_visual{{0}};
  NearDuplicateIndex index(1, 20);
  std::vector<std::string> outlines;
  for (int row = 0; row < 20; ++row) {
    outlines.push_back(
        FlipSigns(std::string(kOutlineTerms * kOutlineTerms, 1), flip_count, random));
    index.Add(zero_visual, outlines.back(), /*class_id=*/0);
  }
  return index.FindDistinctMatches(index.Prepare(zero_visual, outlines[3]), index.size(), 0.25F);
}

TEST(NearDuplicateIndexTest, MatchesOnlyTheCopyHoweverUniformTheClassIs) {
  EXPECT_THAT(FindOutlineMatches(1000), testing::ElementsAre(3));
  // Every pair now exceeds the absolute threshold.
  EXPECT_THAT(FindOutlineMatches(3), testing::ElementsAre(3));
}

}  // namespace
}  // namespace semscene
