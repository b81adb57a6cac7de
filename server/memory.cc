#include "server/memory.h"

namespace semscene {
namespace {

constexpr size_t kSmallRequestBytes = size_t{1} << 20;
constexpr size_t kUncountedDecodeBytes = size_t{16} << 20;

}  // namespace

Error RequestTooLarge(size_t limit) {
  if (limit < kMaxImageBytes) return InvalidInput("the request is over {} KB", limit >> 10);
  return InvalidInput("the request is larger than the limit of {} MB", kMaxImageBytes >> 20);
}

Error OutOfRequestMemory() {
  return {ErrorCode::kOverloaded,
          "the server has no memory free for this request; try again, with fewer at once"};
}

bool RequestMemory::Fits(size_t held_bytes, size_t bytes, size_t ceiling_if_large) const {
  return held_bytes == 0 ||
         held_bytes + bytes <= (bytes <= kSmallRequestBytes ? limit_ / 8 * 7 : ceiling_if_large);
}

// The margin is for others that are admitted to the same free space.
bool RequestMemory::WillFit(size_t bytes) const { return Fits(whole_, bytes, limit_ / 2); }

RequestMemory::Hold RequestMemory::Take(size_t bytes) {
  size_t held_bytes = whole_;
  do {
    if (!Fits(held_bytes, bytes, limit_ / 4 * 3)) throw OutOfRequestMemory();
  } while (!whole_.compare_exchange_weak(held_bytes, held_bytes + bytes));
  return {this, {bytes}};
}

DecodeMemory::Hold DecodeMemory::Take(size_t bytes) {
  if (bytes <= kUncountedDecodeBytes) return nullptr;
  const std::lock_guard turn(turn_);
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return used_ == 0 || used_ + bytes <= limit_; });
  used_ += bytes;
  return {this, {bytes}};
}

void DecodeMemory::Release(size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
  released_.notify_all();
}

}  // namespace semscene
