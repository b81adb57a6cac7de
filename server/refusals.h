#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "server/call.h"
#include "server/ticker.h"

namespace semscene {

// Turns calls away, at once as a rule. But callers who retry without a pause would then spin, and
// take the CPU from the workers, so in a lasting flood each refusal is held briefly. Thread-safe.
class Refusals {
 public:
  void Refuse(std::shared_ptr<Call> call, const Error& error);

  // Sends those that have been held long enough. Call it often.
  void SendDue();

 private:
  struct Held {
    std::shared_ptr<Call> call;
    Error error;
    Clock::time_point due;
  };

  std::mutex mutex_;
  Clock::time_point paid_until_;  // Each prompt refusal moves it on.
  std::deque<Held> held_;
};

}  // namespace semscene
