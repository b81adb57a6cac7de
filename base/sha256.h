#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace semscene {

inline constexpr size_t kSha256Bytes = 32;

// The raw digest.
std::string Sha256(std::string_view bytes);

std::string Hex(std::string_view bytes);

}  // namespace semscene
