#include "server/flow_control.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

// gRPC 1.51 has no public setting for a window that is both large and bounded. With BDP probing
// off, a connection's window stays at 64 KB whatever GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES is. With
// it on, each call's window grows to 32 MB, so a dozen streams fill the buffer quota. libgrpc
// exports this hook, which replaces the probe's result, but does not install its header,
// src/core/ext/transport/chttp2/transport/flow_control.h.
namespace grpc_core::chttp2 {

class TestOnlyTransportTargetWindowEstimatesMocker {
 public:
  virtual ~TestOnlyTransportTargetWindowEstimatesMocker() = default;
  virtual double ComputeNextTargetInitialWindowSizeFromPeriodicUpdate(double current_target) = 0;
};

extern TestOnlyTransportTargetWindowEstimatesMocker*
    g_test_only_transport_target_window_estimates_mocker;

}  // namespace grpc_core::chttp2

namespace semscene {
namespace {

constexpr size_t kMinWindowBytes = size_t{64} << 10;

std::atomic<int> window_call_count = 0;
std::atomic<std::chrono::steady_clock::time_point> overload_end_time;

class WindowPolicy final : public grpc_core::chttp2::TestOnlyTransportTargetWindowEstimatesMocker {
 public:
  double ComputeNextTargetInitialWindowSizeFromPeriodicUpdate(double /*current_target*/) override {
    if (std::chrono::steady_clock::now() < overload_end_time.load()) return kMinWindowBytes;
    return std::clamp(kWindowBudgetBytes / std::max(window_call_count.load(), 1), kMinWindowBytes,
                      kMaxWindowBytes);
  }
};

}  // namespace

void InstallWindowPolicy() {
  static std::once_flag installed;
  // Never deleted, because gRPC's threads outlive static destructors.
  std::call_once(installed, [] {
    grpc_core::chttp2::g_test_only_transport_target_window_estimates_mocker = new WindowPolicy;
  });
}

void AdjustWindowCallCount(int delta) { window_call_count += delta; }

void ReportOverload() {
  overload_end_time = std::chrono::steady_clock::now() + std::chrono::seconds(1);
}

}  // namespace semscene
