#include "client/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace semscene {
namespace {

// Trouble shorter than this is not worth a word.
constexpr auto kBlip = std::chrono::seconds(2);

}  // namespace

Fleet::Fleet(const Servers& servers, const v1::ModelInfo& model, WorkQueue& queue,
             const BatchOptions& options)
    : servers_(servers), model_(model), queue_(queue), options_(options) {
  Follow(servers_());
}

Lane::Health Fleet::Member::health() const {
  Lane::Health all;
  for (const Lane& lane : lanes) {
    const Lane::Health one = lane.health();
    all.ever_reached = all.ever_reached || one.ever_reached;
    all.answering = all.answering || one.answering;
    if (one.trouble) all.trouble = one.trouble;
  }
  if (all.answering) all.trouble.reset();
  return all;
}

void Fleet::Tend() {
  const Clock::time_point now = Clock::now();
  if (!lookup_.valid() && now - looked_up_ >= options_.refresh) {
    lookup_ = std::async(std::launch::async, servers_);
  } else if (lookup_.valid() && lookup_.wait_for(Clock::duration(0)) == std::future_status::ready) {
    Follow(lookup_.get());
    looked_up_ = now;
  }

  // Time that this process spent suspended, or blocked on its output, is not the servers' fault.
  unanswered_for_ +=
      std::min<Clock::duration>(now - std::exchange(tended_, now), std::chrono::seconds(1));
  const size_t answers = queue_.answers();
  if (std::exchange(answers_, answers) != answers || queue_.size() == 0) unanswered_for_ = {};
  ThrowIfStuck();
  TellChanges();
}

void Fleet::Follow(const std::vector<Endpoint>& endpoints) {
  for (Member& member : members_) {
    const bool listed = std::ranges::count(endpoints, member.endpoint.Name(), &Endpoint::Name) > 0;
    // DNS may fail while the servers are well.
    const bool name_failed =
        std::ranges::count(endpoints, member.endpoint.server, &Endpoint::address) > 0;
    if (listed || (name_failed && !member.health().trouble)) continue;
    member.leaving = true;
    for (Lane& lane : member.lanes) lane.Retire();
  }
  members_.remove_if(
      [](const Member& member) { return std::ranges::all_of(member.lanes, &Lane::retired); });
  for (const Endpoint& endpoint : endpoints) {
    if (std::ranges::any_of(members_, [&](const Member& member) {
          return !member.leaving && member.endpoint.Name() == endpoint.Name();
        })) {
      continue;
    }
    Member& member = members_.emplace_back(endpoint);
    const StreamBudgets budgets{.send = send_budget_, .in_flight = member.in_flight_budget};
    for (int i = 0; i < options_.connections; ++i) {
      member.lanes.emplace_back(endpoint, model_, queue_, budgets, options_);
    }
  }
}

void Fleet::TellChanges() {
  for (Member& member : members_) {
    const Lane::Health health = member.health();
    if (!health.trouble) {
      member.last_well = tended_;
      if (std::exchange(member.told_lost, false))
        options_.notify(member.endpoint.Name() + " is back");
      continue;
    }
    if (member.told_lost || member.leaving) continue;
    const bool refused = IsRefusal(static_cast<int>(health.trouble->code()));
    // Such as the IPv6 address of a server that listens on IPv4.
    const bool is_spare =
        !health.ever_reached && std::ranges::any_of(members_, [&](const Member& other) {
          return other.endpoint.server == member.endpoint.server && other.health().ever_reached;
        });
    if (!refused && (is_spare || tended_ - member.last_well < kBlip)) continue;
    member.told_lost = true;
    options_.notify(
        fmt::format("{}: {}; trying again", member.endpoint.Name(), health.trouble->what()));
  }
}

void Fleet::ThrowIfStuck() const {
  if (unanswered_for_ < std::min<Clock::duration>(options_.retry_for, 2 * kBlip)) return;
  std::vector<std::string> problems;
  bool any_refuses = false;
  bool any_may_return = false;
  for (const Member& member : members_) {
    if (member.leaving) continue;
    const Lane::Health health = member.health();
    if (!health.trouble) return;
    const bool refuses = IsRefusal(static_cast<int>(health.trouble->code()));
    any_refuses = any_refuses || refuses;
    any_may_return = any_may_return || (!refuses && health.ever_reached);
    problems.push_back(member.endpoint.Name() + ": " + health.trouble->what());
  }
  if (unanswered_for_ < options_.retry_for && (any_may_return || !any_refuses)) return;
  throw Error(ErrorCode::kUnavailable, "no server has answered for {} s: {}",
              std::chrono::round<std::chrono::seconds>(unanswered_for_).count(),
              fmt::join(problems, "; "));
}

}  // namespace semscene
