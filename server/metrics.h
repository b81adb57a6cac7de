// What /metrics shows. docs/operating.md describes each series.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>
#include <atomic>
#include <mutex>
#include <string>

#include "server/ticker.h"

namespace semscene {

// Such as "NOT_FOUND", for a gRPC status code.
std::string CodeName(int code);

// A counter for each status code that occurs, found again without a lock. Thread-safe.
class CodeCounters {
 public:
  CodeCounters(prometheus::Family<prometheus::Counter>& family, prometheus::Labels labels);

  void Count(int code);

 private:
  prometheus::Family<prometheus::Counter>& family_;
  prometheus::Labels labels_;
  std::array<std::atomic<prometheus::Counter*>, 17> counters_{};
};

// Thread-safe.
class Metrics {
  prometheus::Registry registry_;

 public:
  enum Stage { kReceive, kQueue, kClassify };

  Metrics();

  void Time(Stage stage, Clock::duration time);

  // In Prometheus' text format.
  std::string Text();

  prometheus::Family<prometheus::Counter>& calls;
  CodeCounters images;
  prometheus::Family<prometheus::Counter>& labels;
  prometheus::Family<prometheus::Counter>& reloads;
  prometheus::Family<prometheus::Counter>& dropped_connections;
  prometheus::Family<prometheus::Gauge>& models;
  prometheus::Gauge& workers;
  prometheus::Gauge& queue_depth;
  prometheus::Gauge& request_bytes;

 private:
  prometheus::Gauge& resident_bytes_;
  prometheus::Counter& cpu_seconds_;
  std::mutex text_mutex_;
  std::array<prometheus::Histogram*, 3> stages_{};
};

}  // namespace semscene
