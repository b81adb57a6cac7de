#include "server/metrics.h"

#include <absl/status/status.h>
#include <prometheus/text_serializer.h>

#include <ctime>
#include <utility>

#include "server/process_memory.h"

namespace semscene {
namespace {

auto& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

auto& Gauges(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

}  // namespace

std::string CodeName(int code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
}

CodeCounters::CodeCounters(prometheus::Family<prometheus::Counter>& family,
                           prometheus::Labels labels)
    : family_(family), labels_(std::move(labels)) {}

void CodeCounters::Count(int code) {
  std::atomic<prometheus::Counter*>& counter = counters_.at(code);
  if (counter == nullptr) {
    prometheus::Labels labels = labels_;
    labels["code"] = CodeName(code);
    counter = &family_.Add(labels);
  }
  counter.load()->Increment();
}

Metrics::Metrics()
    : calls(Counters(registry_, "semscene_calls_total", "Calls ended, by method and status code.")),
      images(Counters(registry_, "semscene_images_total", "Images, by how they ended."), {}),
      labels(Counters(registry_, "semscene_labels_total", "Labels given, (none) among them.")),
      reloads(Counters(registry_, "semscene_reloads_total", "Changed files, by what came of it.")),
      dropped_connections(Counters(registry_, "semscene_dropped_connections_total",
                                   "Connections closed at a port's connection limit.")),
      models(Gauges(registry_, "semscene_model_info", "The version of each model in service.")),
      workers(Gauges(registry_, "semscene_workers", "Threads that classify.").Add({})),
      queue_depth(Gauges(registry_, "semscene_queue_depth", "Images awaiting a worker.").Add({})),
      request_bytes(Gauges(registry_, "semscene_request_bytes", "Memory in requests.").Add({})),
      resident_bytes_(
          Gauges(registry_, "process_resident_memory_bytes", "Resident memory.").Add({})),
      cpu_seconds_(Counters(registry_, "process_cpu_seconds_total", "CPU time used.").Add({})) {
  auto& family = prometheus::BuildHistogram()
                     .Name("semscene_stage_seconds")
                     .Help("Time spent receiving a request, in the queue, and classifying.")
                     .Register(registry_);
  const prometheus::Histogram::BucketBoundaries bounds = {
      0.0001, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10};
  stages_ = {&family.Add({{"stage", "receive"}}, bounds), &family.Add({{"stage", "queue"}}, bounds),
             &family.Add({{"stage", "classify"}}, bounds)};
}

void Metrics::Time(Stage stage, Clock::duration time) {
  stages_[stage]->Observe(std::chrono::duration<double>(time).count());
}

std::string Metrics::Text() {
  const std::lock_guard lock(text_mutex_);
  resident_bytes_.Set(ReadResidentBytes());
  cpu_seconds_.Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC - cpu_seconds_.Value());
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace semscene
