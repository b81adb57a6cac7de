#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/sha256.h"

namespace semscene {

using Hash128 = std::array<uint64_t, 2>;

// The first 16 bytes of the SHA-256 of `text`. Job files and shard assignments depend on the value.
inline Hash128 ComputeHash128(std::string_view text) {
  Hash128 hash;
  std::memcpy(hash.data(), Sha256(text).data(), sizeof hash);
  return hash;
}

inline uint64_t ComputeHash64(std::string_view text) { return ComputeHash128(text)[0]; }

}  // namespace semscene
