#include "core/image/shrinker.h"

#include <algorithm>
#include <utility>

#include "core/image/colour.h"

namespace semscene {
namespace {

// So many bytes add up to less than 2^16.
constexpr int kMaxPendingRows = 256;

}  // namespace

Shrinker::Shrinker(Size source, const DecodeTarget& target, int channels)
    : crop_(target.region.ToPixels(source)), channels_(channels) {
  image_.size = target.GetOutputSize(source);
  image_.pixels.resize(image_.size.area() * 3);
  if (image_.size == crop_.size) return;
  column_starts_ = ComputeBinStarts(crop_.size.width, image_.size.width);
  sums_.resize(image_.pixels.size());
  pending_.resize(static_cast<size_t>(crop_.size.width) * channels);
}

size_t Shrinker::MemoryBytes(Size source, Size min_size) {
  const Size max_size{std::min(source.width, 2 * min_size.width),
                      std::min(source.height, 2 * min_size.height)};
  return 24 * max_size.area() + size_t{24} * source.width;
}

std::span<const uint8_t> Shrinker::Opaque(std::span<const uint8_t> rgba) {
  uint8_t least = 255;
  for (size_t i = 3; i < rgba.size(); i += 4) least &= rgba[i];
  if (least == 255) return rgba;
  opaque_.resize(rgba.size());
  uint8_t* __restrict out = opaque_.data();
  for (size_t i = 0; i < rgba.size(); i += 4) {
    for (size_t c = 0; c < 4; ++c) out[i + c] = OverWhite(rgba[i + c], rgba[i + 3]);
  }
  return opaque_;
}

void Shrinker::AddRow(int y, std::span<const uint8_t> pixels, int first, int step) {
  pixels = ClipRow(crop_, pixels, channels_, y, first, step);
  if (pixels.empty()) return;
  if (channels_ == 4) pixels = Opaque(pixels);
  const size_t channels = channels_;
  const int count = pixels.size() / channels;
  if (sums_.empty()) {
    uint8_t* out = &image_.pixels[3 * (static_cast<size_t>(y) * crop_.size.width + first)];
    if (channels == 3 && step == 1) {
      std::copy_n(pixels.data(), pixels.size(), out);
    } else {
      for (int i = 0; i < count; ++i) std::copy_n(&pixels[i * channels], 3, out + 3 * i * step);
    }
    return;
  }

  const int row = GetBinIndex(y, crop_.size.height, image_.size.height);
  const int end = first + (count - 1) * step + 1;
  if (row != batch_.row || first != batch_.first || end != batch_.end ||
      batch_.count == kMaxPendingRows) {
    Flush();
    batch_ = {.row = row, .first = first, .end = end};
  }
  ++batch_.count;
  uint16_t* __restrict out = &pending_[first * channels];
  if (step == 1) {
    for (size_t i = 0; i < pixels.size(); ++i) out[i] += pixels[i];
    return;
  }
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < 3; ++c) out[i * step * channels + c] += pixels[i * channels + c];
  }
}

void Shrinker::Flush() {
  const int end = batch_.end;
  const size_t channels = channels_;
  int column = GetBinIndex(batch_.first, crop_.size.width, image_.size.width);
  uint32_t* sum = &sums_[3 * (static_cast<size_t>(batch_.row) * image_.size.width + column)];
  for (int x = batch_.first; x < end; sum += 3) {
    uint32_t red = 0, green = 0, blue = 0;
    for (const int next = std::min(column_starts_[++column], end); x < next; ++x) {
      red += pending_[x * channels];
      green += pending_[x * channels + 1];
      blue += pending_[x * channels + 2];
    }
    sum[0] += red;
    sum[1] += green;
    sum[2] += blue;
  }
  std::fill(pending_.begin() + batch_.first * channels, pending_.begin() + end * channels, 0);
}

Image Shrinker::Finish() && {
  if (sums_.empty()) return std::move(image_);
  Flush();
  const std::vector<int> row_starts = ComputeBinStarts(crop_.size.height, image_.size.height);
  std::vector<int> widths(3 * image_.size.width);
  for (size_t i = 0; i < widths.size(); ++i) {
    widths[i] = column_starts_[i / 3 + 1] - column_starts_[i / 3];
  }
  for (int y = 0; y < image_.size.height; ++y) {
    const int height = row_starts[y + 1] - row_starts[y];
    const uint32_t* sums = &sums_[y * widths.size()];
    uint8_t* __restrict out = &image_.pixels[y * widths.size()];
    // Division vectorises only in floating point.
    for (size_t i = 0, end = widths.size(); i < end; ++i) {
      const float count = height * widths[i];
      out[i] = static_cast<int>((sums[i] + 0.5F * count) / count);
    }
  }
  return std::move(image_);
}

Image DownsamplePixels(std::span<const uint8_t> pixels, Size size, const DecodeTarget& target) {
  Shrinker shrinker(size, target, pixels.size() / size.area());
  const size_t stride = pixels.size() / size.height;
  for (int y = 0; y < size.height; ++y) shrinker.AddRow(y, pixels.subspan(y * stride, stride));
  return std::move(shrinker).Finish();
}

}  // namespace semscene
