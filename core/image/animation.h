#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/image/shrinker.h"

namespace semscene {

// Only the first frame of a larger animation is read.
inline constexpr size_t kMaxAnimationPixels = 3840 * 2160;

// The memory for two RGBA canvases; 0 above kMaxAnimationPixels.
inline size_t GetAnimationMemoryBytes(Size size) {
  return size.area() <= kMaxAnimationPixels ? 8 * size.area() : 0;
}

// Whether `next` shows the same picture as `previous`, more strongly or more of it. Both have the
// same size.
bool IsFadingIn(const Image& previous, const Image& next);

// The RGBA canvas on which the frames of a GIF or APNG are drawn. It starts transparent.
class AnimationCanvas {
 public:
  // What happens to a frame's rectangle before the next frame.
  enum class Disposal : uint8_t { kKeep, kClear, kRestore };

  explicit AnimationCanvas(Size size) : size_(size), pixels_(4 * size.area()) {}

  // Throws if `rect` is not inside the canvas. Without `blend`, pixels replace those under them.
  void BeginFrame(const Rect& rect, Disposal disposal, bool blend);

  // Draws RGBA pixels on the frame's row `y`, at its columns first, first + step, and so on.
  void DrawRow(int y, std::span<const uint8_t> pixels, int first = 0, int step = 1);

  Image Render(const DecodeTarget& target) const {
    return DownsamplePixels(pixels_, size_, target);
  }

 private:
  uint8_t* GetFrameRow(int y) {
    return &pixels_[4 * (static_cast<size_t>(rect_.top + y) * size_.width + rect_.left)];
  }

  Size size_;
  std::vector<uint8_t> pixels_;
  std::vector<uint8_t> saved_pixels_;
  Rect rect_;
  Disposal disposal_ = Disposal::kKeep;
  bool blend_ = true;
};

}  // namespace semscene
