#pragma once

#include <cstddef>
#include <cstdint>

namespace semscene {

// Returns this process's resident set size.
size_t ReadResidentBytes();

// Returns free heap memory to the kernel. Without it, malloc keeps the peak of a burst of requests,
// connections or gRPC buffers. Not thread-safe.
class HeapTrimmer {
 public:
  // Call it a few times a second. Trims once the resident but unallocated memory has stayed well
  // above its baseline for several calls, so that a steady load does not fault its pages in again.
  void TrimIfNeeded();

 private:
  int64_t baseline_unallocated_bytes_ = INT64_MAX;
  int excess_sample_count_ = 0;
};

}  // namespace semscene
