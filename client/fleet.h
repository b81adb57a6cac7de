#pragma once

#include <future>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "client/batch.h"
#include "client/byte_budget.h"
#include "client/lane.h"

namespace semscene {

// The connections of a job: some to each address that the servers have at the time. The arguments
// must outlive it.
class Fleet {
 public:
  Fleet(const Servers& servers, const v1::ModelInfo& model, WorkQueue& queue,
        const BatchOptions& options);

  // To be called often. Follows the addresses, tells of servers lost and found, and throws when
  // the job cannot go on.
  void Tend();

 private:
  using Clock = WorkQueue::Clock;

  struct Member {
    Endpoint endpoint;
    ByteBudget in_flight_budget{endpoint.max_in_flight_bytes};
    std::list<Lane> lanes;
    bool leaving = false;
    bool told_lost = false;
    Clock::time_point last_well = Clock::now();

    // In trouble only if no lane is doing well.
    Lane::Health health() const;
  };

  void Follow(const std::vector<Endpoint>& endpoints);
  void TellChanges();
  void ThrowIfStuck() const;

  const Servers& servers_;
  const v1::ModelInfo& model_;
  WorkQueue& queue_;
  const BatchOptions& options_;
  ByteBudget send_budget_{size_t{48} << 20};
  std::list<Member> members_;
  std::future<std::vector<Endpoint>> lookup_;
  Clock::time_point looked_up_ = Clock::now();
  Clock::time_point tended_ = Clock::now();
  size_t answers_ = 0;
  Clock::duration unanswered_for_{};
};

}  // namespace semscene
