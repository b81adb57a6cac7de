#include "server/process_memory.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace semscene {
namespace {

constexpr int64_t kTrimThresholdBytes = int64_t{32} << 20;
constexpr int kSamplesBeforeTrim = 3;

// Includes code and stacks, so only differences are meaningful.
int64_t MeasureUnallocatedBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(ReadResidentBytes() - heap.uordblks - heap.hblkhd);
}

}  // namespace

size_t ReadResidentBytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

void HeapTrimmer::TrimIfNeeded() {
  const int64_t unallocated_bytes = MeasureUnallocatedBytes();
  baseline_unallocated_bytes_ = std::min(baseline_unallocated_bytes_, unallocated_bytes);
  const bool has_excess = unallocated_bytes - baseline_unallocated_bytes_ > kTrimThresholdBytes;
  excess_sample_count_ = has_excess ? excess_sample_count_ + 1 : 0;
  if (excess_sample_count_ < kSamplesBeforeTrim) return;
  malloc_trim(0);
  baseline_unallocated_bytes_ = MeasureUnallocatedBytes();
  excess_sample_count_ = 0;
}

}  // namespace semscene
