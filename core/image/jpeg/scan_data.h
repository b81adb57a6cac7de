// The entropy-coded bytes of a JPEG scan (ITU-T T.81, B.1.1.5).
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "core/image/jpeg/libjpeg.h"

namespace semscene {

// Reads bits, highest first, with no branch and no check: ScanData pads and checks for it.
class ScanBits {
 public:
  explicit ScanBits(const uint8_t* bytes) : next_(bytes) { Refill(); }

  // The next 1 to 16 bits. It does not wait for a refill, so neither does a table lookup.
  uint32_t Peek(int count) const { return buffer_ >> (64 - count); }

  // Takes 1 to 31 bits.
  uint32_t Take(int count) {
    Refill();
    const uint32_t bits = Peek(count);
    buffer_ <<= count;
    held_ -= count;
    return bits;
  }

  ptrdiff_t BitsTakenSince(const uint8_t* start) const { return 8 * (next_ - start) - held_; }

 private:
  void Refill() {
    uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    buffer_ |= __builtin_bswap64(word) >> held_;
    next_ += (63 - held_) >> 3;
    held_ |= 56;
  }

  const uint8_t* next_;
  uint64_t buffer_ = 0;
  uint32_t held_ = 0;
};

// Hands out the bits of the scan whose header libjpeg has just read, one MCU at a time.
class ScanData {
 public:
  ScanData(const jpeg_decompress_struct& info, size_t mcus);

  // Calls read(bits, restarted) to take one MCU, and throws if the data ended before it did.
  template <typename Read>
  void ReadMcu(const Read& read) {
    const bool restarted = done_ == next_restart_;
    if (restarted) LoadInterval();
    ScanBits bits = bits_;  // A copy stays in registers.
    read(bits, restarted);
    bits_ = bits;
    if (bits.BitsTakenSince(interval_.data()) > interval_bits_) throw EndedEarly();
    ++done_;
  }

 private:
  void LoadInterval();
  Error EndedEarly() const;

  std::string_view rest_;
  size_t mcus_;
  size_t restart_interval_;
  bool progressive_;
  bool forbids_zero_runs_;
  bool has_zero_run_ = false;
  size_t done_ = 0;
  size_t next_restart_ = 0;
  std::vector<uint8_t> interval_;  // Without stuffed bytes, and padded.
  ptrdiff_t interval_bits_ = 0;
  ScanBits bits_;
};

// How many of `bytes`, which start with a scan's data, come before the marker that ends the scan.
size_t ScanLength(std::string_view bytes);

}  // namespace semscene
