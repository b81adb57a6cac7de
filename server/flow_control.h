// Sizes the HTTP/2 window of gRPC calls: the bytes that a client may send before the server reads
// them. A stream carries at most one window per round trip, and each call can fill its window.
#pragma once

#include <cstddef>

namespace semscene {

// Allows about 40 MB/s at a round-trip time of 50 ms.
inline constexpr size_t kMaxWindowBytes = size_t{2} << 20;
// What the windows of all calls that carry images should add up to at most.
inline constexpr size_t kWindowBudgetBytes = size_t{128} << 20;

// Makes gRPC use the window above, or each call's part of the budget if that is smaller. It applies
// to the whole process. A connection adopts a new size at its next BDP ping.
void InstallWindowPolicy();

// Adds `delta` to the number of open calls that divide the budget. Thread-safe.
void AdjustWindowCallCount(int delta);

// Keeps windows at their minimum for the next second, because a rejected call's client has already
// sent a window of data. Thread-safe.
void ReportOverload();

}  // namespace semscene
