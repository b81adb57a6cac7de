#include "base/parallel.h"

#include <atomic>

#include "base/sha256.h"
#include "support/files.h"

namespace semscene {
namespace {

TEST(ParallelForTest, DoesEachItemOnceAndNeverOverlapsAWorker) {
  std::vector<std::atomic<int>> done(1000);
  std::vector<std::atomic<int>> busy(3);
  ParallelFor(done.size(), busy.size(), [&](size_t item, int worker) {
    EXPECT_EQ(++busy.at(worker), 1);
    ++done[item];
    --busy[worker];
  });
  for (const auto& count : done) ASSERT_EQ(count, 1);
}

TEST(ParallelForTest, RethrowsTheFailureOfTheLowestItem) {
  const auto fail_from_five = [](size_t item, int) {
    if (item >= 5) throw InvalidInput("item {};", item);
  };
  EXPECT_THAT([&] { ParallelFor(100, 4, fail_from_five); }, test::FailsWith("item 5;"));
}

TEST(Sha256Test, MatchesTheStandardsExample) {
  EXPECT_EQ(Hex(Sha256("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace semscene
