#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "base/error.h"
#include "client/batch.h"
#include "client/photo_stream.h"
#include "client/servers.h"
#include "client/work_queue.h"

namespace semscene {

// One connection to one endpoint, which works through a queue until it is destroyed. After any
// trouble it backs off, connects anew and tries again.
class Lane {
 public:
  // `model`, `queue`, the budgets and `options` must outlive it.
  Lane(Endpoint endpoint, const v1::ModelInfo& model, WorkQueue& queue, StreamBudgets budgets,
       const BatchOptions& options);

  struct Health {
    bool ever_reached = false;
    bool answering = false;        // Its latest stream brought answers.
    std::optional<Error> trouble;  // The latest, unless it is known to be over.
  };
  Health health() const;

  // Lets the stream under way finish, and starts no other.
  void Retire() { retiring_ = true; }
  bool retired() const { return retired_; }

 private:
  void Run(const std::stop_token& stop);
  Client Reconnect(const std::stop_token& stop);
  void Report(const StreamOutcome& outcome);

  Endpoint endpoint_;
  const v1::ModelInfo& model_;
  WorkQueue& queue_;
  StreamBudgets budgets_;
  const BatchOptions& batch_options_;
  bool stream_failed_ = false;
  std::atomic<bool> retiring_ = false;
  std::atomic<bool> retired_ = false;
  mutable std::mutex mutex_;
  Health health_;
  std::jthread thread_;
};

}  // namespace semscene
