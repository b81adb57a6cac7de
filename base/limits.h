#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace semscene {

// The largest image in a request.
inline constexpr size_t kMaxImageBytes = size_t{64} << 20;
// The largest image that is classified or trained on.
inline constexpr size_t kMaxImageFileBytes = size_t{1} << 30;
inline constexpr int64_t kMaxImagePixels = 250'000'000;
inline constexpr int kMaxImageSide = 65'535;
// The most memory that decoding one image may take. It binds only the formats that cannot be read
// a row at a time.
inline constexpr size_t kMaxDecodeBytes = size_t{320} << 20;

// The label of a photo unlike all the training photos. No class may have this name.
inline constexpr std::string_view kNoneLabel = "(none)";

}  // namespace semscene
