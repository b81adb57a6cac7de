#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/image/animation.h"
#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/high_depth_downsampler.h"
#include "core/image/png/png_metadata.h"
#include "core/image/png/reader.h"
#include "core/image/shrinker.h"

namespace semscene {
namespace {

class PngDecoder : public Decoder {
 public:
  explicit PngDecoder(std::string_view bytes) : reader_(bytes) {}

  Size ReadHeader() override { return reader_.size(); }

  size_t MemoryBytes(Size /*min_size*/) override {
    return (reader_.Chunk("iCCP").empty() ? 0 : kMaxIccProfileBytes) +
           (reader_.Chunk("acTL").empty() ? 0 : GetAnimationMemoryBytes(reader_.size()));
  }

  int ReadOrientation() override { return ReadPngOrientation(reader_); }

  Image Decode(const DecodeTarget& target) override {
    PrepareRows();
    if (reader_.bits() == 16) return DecodeHighDepth(target);
    const int stored = reader_.channels();
    const bool as_stored = stored >= 3 && transparent_.empty();
    Shrinker shrinker(reader_.size(), target, as_stored ? stored : 4);
    reader_.ReadRows([&](const PngRow& row) {
      shrinker.AddRow(row.y, as_stored ? std::span(row.samples, row.count * stored) : ToRgba(row),
                      row.first, row.step);
    });
    return ApplyEncoding(std::move(shrinker).Finish());
  }

  std::generator<Image> DecodeFrames(DecodeTarget target) override {
    if (reader_.Chunk("acTL").empty() || reader_.size().area() > kMaxAnimationPixels) co_return;
    PrepareRows();
    AnimationCanvas canvas(reader_.size());
    for (const PngFrame& frame : reader_.FindFrames()) {
      // Disposal has the order of APNG's dispose_op.
      canvas.BeginFrame(frame.rect, static_cast<AnimationCanvas::Disposal>(frame.dispose_op),
                        frame.blend_op == 1);
      reader_.ReadRows(frame, [&](const PngRow& row) {
        canvas.DrawRow(row.y, ToRgba(row), row.first, row.step);
      });
      co_yield ApplyEncoding(canvas.Render(target));
    }
  }

 private:
  int GetColorCount() const { return reader_.has_palette() || reader_.channels() >= 3 ? 3 : 1; }
  bool UsesTable() const { return reader_.bits() <= 8 && reader_.channels() == 1; }

  void PrepareRows() {
    transparent_ = reader_.channels() % 2 == 1 ? reader_.Chunk("tRNS") : "";
    if (UsesTable()) FillTable();
    rgba_.resize(4 * reader_.size().width);
    encoding_ = ReadPngColorEncoding(reader_);
  }

  Image ApplyEncoding(Image image) const {
    ConvertToSrgb(image, encoding_, GetColorCount());
    return image;
  }

  Image DecodeHighDepth(const DecodeTarget& target) {
    const size_t stored = reader_.channels();
    const bool has_key = transparent_.size() == 2 * stored;
    const SampleFormat format{
        .color_count = GetColorCount(),
        .alpha = stored % 2 == 0 || has_key ? AlphaMode::kStraight : AlphaMode::kNone};
    HighDepthDownsampler downsampler(reader_.size(), target, format);
    std::vector<uint16_t> samples(format.channel_count() * reader_.size().width);
    reader_.ReadRows([&](const PngRow& row) {
      uint16_t* out = samples.data();
      const size_t run_length = has_key ? stored : stored * row.count;
      for (const uint8_t* run = row.samples; run < row.samples + 2 * stored * row.count;
           run += 2 * run_length) {
        for (size_t i = 0; i < run_length; ++i) *out++ = run[2 * i] << 8 | run[2 * i + 1];
        if (has_key)
          *out++ = std::equal(run, run + 2 * stored, Unsigned(transparent_)) ? 0 : 0xffff;
      }
      downsampler.AddRow<uint16_t>(row.y, {samples.data(), out}, row.first, row.step);
    });
    return downsampler.Finish(encoding_);
  }

  std::span<const uint8_t> ToRgba(const PngRow& row) {
    if (UsesTable()) {
      LookUp(row, reader_.bits(), rgba_.data());
    } else {
      Widen(row, rgba_.data());
    }
    return std::span(rgba_).first(4 * row.count);
  }

  // The colour of each palette index, or of each shade of grey.
  void FillTable() {
    const std::string_view palette = reader_.Chunk("PLTE");
    const size_t most = (1 << reader_.bits()) - 1;
    for (size_t i = 0; i <= most; ++i) {
      const uint8_t grey = reader_.has_palette() ? 0 : i * 255 / most;
      table_[i] = {grey, grey, grey, 255};
      if (reader_.has_palette()) {
        if (3 * i + 3 <= palette.size()) std::memcpy(table_[i].data(), &palette[3 * i], 3);
        if (i < transparent_.size()) table_[i][3] = transparent_[i];
      } else if (transparent_.size() == 2 && Unsigned(transparent_)[1] == i) {
        table_[i][3] = 0;
      }
    }
  }

  void LookUp(PngRow row, int bits, uint8_t* rgba) const {
    for (int x = 0; x < row.count; ++x) {
      const int sample = bits == 8 ? row.samples[x] : PackedSample(row.samples, x, bits);
      std::memcpy(rgba + 4 * x, table_[sample].data(), 4);
    }
  }

  // From samples of 8 or 16 bits. Where there is no alpha, one colour may be transparent.
  void Widen(PngRow row, uint8_t* rgba) const {
    const size_t stored = reader_.channels();
    const size_t width = reader_.bits() / 8;
    const uint8_t* key = transparent_.size() == 2 * stored ? Unsigned(transparent_) : nullptr;
    const uint8_t* pixel = row.samples;
    for (int x = 0; x < row.count; ++x, pixel += stored * width, rgba += 4) {
      bool keyed = key != nullptr;
      for (size_t c = 0; keyed && c < stored; ++c) {
        keyed = std::equal(pixel + c * width, pixel + (c + 1) * width, key + 2 * c + 2 - width);
      }
      for (size_t c = 0; c < 3; ++c) rgba[c] = pixel[stored >= 3 ? c * width : 0];
      rgba[3] = stored % 2 == 0 ? pixel[(stored - 1) * width] : 255;
      if (keyed) rgba[3] = 0;
    }
  }

  PngReader reader_;
  std::string_view transparent_;  // The tRNS chunk.
  std::array<std::array<uint8_t, 4>, 256> table_{};
  std::vector<uint8_t> rgba_;
  ColorEncoding encoding_;
};

}  // namespace

std::unique_ptr<Decoder> OpenPng(std::string_view bytes) {
  return std::make_unique<PngDecoder>(bytes);
}

}  // namespace semscene
