#include "server/refusals.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "server/flow_control.h"

namespace semscene {
namespace {

// So 1,000 in a burst are prompt, and then 100 a second.
constexpr auto kRefusalCost = std::chrono::milliseconds(10);
constexpr auto kRefusalCredit = 1000 * kRefusalCost;
constexpr auto kRefusalPause = std::chrono::milliseconds(100);

}  // namespace

void Refusals::Refuse(std::shared_ptr<Call> call, const Error& error) {
  ReportOverload();
  const Clock::time_point now = Clock::now();
  {
    const std::lock_guard lock(mutex_);
    if (paid_until_ > now + kRefusalCredit) {
      held_.push_back({std::move(call), error, now + kRefusalPause});
      return;
    }
    paid_until_ = std::max(paid_until_, now) + kRefusalCost;
  }
  call->Refuse(error);
}

void Refusals::SendDue() {
  std::vector<Held> due;
  {
    const std::lock_guard lock(mutex_);
    for (const auto now = Clock::now(); !held_.empty() && held_.front().due <= now;
         held_.pop_front()) {
      due.push_back(std::move(held_.front()));
    }
  }
  for (const Held& one : due) one.call->Refuse(one.error);
}

}  // namespace semscene
