#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "semscene/v1/service.pb.h"
#include "server/memory.h"
#include "server/refusals.h"
#include "server/wire.h"
#include "server/worker_pool.h"
#include "support/files.h"

namespace semscene {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;

// One worker that is kept busy until `go_` opens.
class WorkerPoolTest : public testing::Test {
 protected:
  WorkerPoolTest() {
    pool_->Submit(nullptr, [&](int) {
      busy_.count_down();
      go_.wait();
    });
    busy_.wait();
  }

  void Add(const char* lane) {
    pool_->Submit(lane, [this, lane](int) { order_ += lane; });
  }

  std::string Finish() {
    go_.count_down();
    pool_.reset();
    return order_;
  }

  std::latch busy_{1};
  std::latch go_{1};
  std::string order_;
  std::optional<WorkerPool> pool_{std::in_place, 1, 8};
};

TEST_F(WorkerPoolTest, CallersTakeTurns) {
  const char* batch = "b";
  const char* person = "p";
  for (const char* lane : {batch, batch, batch, batch, person, person}) Add(lane);
  EXPECT_EQ(Finish(), "bpbpbb");
}

TEST_F(WorkerPoolTest, OneCallerCannotFillTheQueue) {
  for (const char* lane : {"a", "b", "c"}) {
    while (pool_->HasRoom(lane)) Add(lane);
  }
  EXPECT_EQ(Finish(), "abcabaa");
}

TEST_F(WorkerPoolTest, CapacityCheckCountsEveryJobOfBatch) {
  EXPECT_EQ(pool_->max_jobs_per_lane(), 4);
  EXPECT_TRUE(pool_->HasRoom("a", 4));
  EXPECT_FALSE(pool_->HasRoom("a", 5));
  for (int i = 0; i < 2; ++i) Add("b");
  EXPECT_TRUE(pool_->HasRoom("a", 3));
  EXPECT_FALSE(pool_->HasRoom("a", 4));
  Finish();
}

TEST(RequestMemoryTest, ConcurrentReservationsNeverExceedLimit) {
  RequestMemory memory(100 * kMegabyte);
  std::atomic<int> excess_count = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 300'000; ++i) {
        if (memory.whole() > 0) continue;  // So that few attempts throw, which is slow.
        try {
          const RequestMemory::Hold hold = memory.Take(60 * kMegabyte);
          excess_count += memory.whole() > memory.limit();
        } catch (const Error& error) {
          EXPECT_EQ(error.code(), ErrorCode::kOverloaded);
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(excess_count, 0);
}

TEST(RequestMemoryTest, LargeRequestsLeaveRoomForSmallOnes) {
  RequestMemory memory(100 * kMegabyte);
  RequestMemory::Hold large = memory.Take(74 * kMegabyte);
  EXPECT_THAT([&] { memory.Take(2 * kMegabyte); }, test::FailsWith("no memory free"));
  EXPECT_NO_THROW(memory.Take(kMegabyte));
  large.reset();
  EXPECT_EQ(memory.used(), 0);
  EXPECT_TRUE(memory.WillFit(kMaxRequestBytes));
}

TEST(DecodeMemoryTest, LargeDecodesTakeTurnsAndSmallOnesPass) {
  DecodeMemory memory(100 * kMegabyte);
  DecodeMemory::Hold oversized = memory.Take(300 * kMegabyte);
  auto next = std::async(std::launch::async, [&] { memory.Take(50 * kMegabyte); });
  EXPECT_EQ(next.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  memory.Take(kMegabyte);
  oversized.reset();
  next.get();
}

TEST(RefusalsTest, ABurstIsPromptAndAFloodIsPaced) {
  struct CountingCall : Call {
    std::optional<Error> Abandoned() const override { return std::nullopt; }
    void Refuse(const Error& /*error*/) override { ++refused; }
    int refused = 0;
  };
  const auto call = std::make_shared<CountingCall>();
  Refusals refusals;
  for (int i = 0; i < 1000; ++i) refusals.Refuse(call, OutOfRequestMemory());
  EXPECT_EQ(call->refused, 1000);
  for (int i = 0; i < 9000; ++i) refusals.Refuse(call, OutOfRequestMemory());
  EXPECT_LT(call->refused, 10'000);
  std::this_thread::sleep_for(std::chrono::milliseconds(110));
  refusals.SendDue();
  EXPECT_EQ(call->refused, 10'000);
}

TEST(WireTest, RefusesAMessageThatParsingWouldMultiply) {
  v1::ClassifyRequest sent;
  sent.mutable_description()->mutable_visual()->Resize(100'000, 0.5);
  v1::ClassifyRequest parsed;
  grpc::ByteBuffer bytes = Serialised(sent);
  EXPECT_GE(Parse(bytes, parsed), 400'000);
  EXPECT_EQ(parsed.description().visual_size(), 100'000);

  for (int i = 0; i < 60'000; ++i) sent.mutable_description()->add_relations();
  bytes = Serialised(sent);
  EXPECT_THAT([&] { Parse(bytes, parsed); }, test::FailsWith("over 50000 fields"));
}

TEST(WireTest, RefusesAMessageCutShortAtAnyLength) {
  v1::ClassifyRequest message;
  message.mutable_description()->add_concepts()->set_name("sky");
  const std::string whole = message.SerializeAsString();
  for (size_t size = 1; size < whole.size(); ++size) {
    const grpc::Slice part(whole.substr(0, size));
    grpc::ByteBuffer bytes(&part, 1);
    EXPECT_THAT([&] { Parse(bytes, message); }, test::FailsWith("not a valid")) << size;
  }
}

}  // namespace
}  // namespace semscene
