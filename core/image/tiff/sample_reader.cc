#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/image/formats.h"
#include "core/image/high_depth_downsampler.h"
#include "core/image/tiff/page.h"

namespace semscene {
namespace {

// Copies `count` samples of a row to every `output_step`th element of `output`, starting with
// sample `first` and advancing by `step`.
template <typename Output>
using SampleCopier = void (*)(const uint8_t* row, int bits, size_t first, size_t step, size_t count,
                              Output* output, size_t output_step);

template <typename Sample, typename Output>
void CopySamples(const uint8_t* row, int /*bits*/, size_t first, size_t step, size_t count,
                 Output* output, size_t output_step) {
  for (size_t i = 0; i < count; ++i) {
    Sample sample;
    std::memcpy(&sample, row + (first + i * step) * sizeof sample, sizeof sample);
    output[i * output_step] = sample;
  }
}

// For sizes below 16 bits other than 8, which are packed from the top bit down.
void CopyPackedSamples(const uint8_t* row, int bits, size_t first, size_t step, size_t count,
                       uint16_t* output, size_t output_step) {
  for (size_t i = 0; i < count; ++i) {
    const size_t end_bit = (first + i * step + 1) * bits;
    uint32_t value = 0;
    for (size_t byte = (end_bit - bits) / 8; 8 * byte < end_bit; ++byte) {
      value = value << 8 | row[byte];
    }
    output[i * output_step] = value >> (-end_bit % 8) & ((1U << bits) - 1);
  }
}

template <typename Output>
class TiffSampleReader : public TiffPageReader {
 public:
  // `sample_indices` names the stored sample for each channel of `format`.
  TiffSampleReader(TiffFile& file, const TiffLayout& layout, const SampleFormat& format,
                   std::vector<int> sample_indices, SampleCopier<Output> copier)
      : file_(file),
        layout_(layout),
        format_(format),
        sample_indices_(std::move(sample_indices)),
        copier_(copier) {}

  size_t GetBufferBytes() const override { return GetPlaneCount() * layout_.block_bytes; }

  Image Decode(const DecodeTarget& target, const ColorEncoding& encoding) override {
    const auto [width, height] = layout_.size;
    const int64_t block_width = layout_.is_tiled ? file_.Tag<uint32_t>(TIFFTAG_TILEWIDTH) : width;
    const size_t stride =
        layout_.is_tiled ? TIFFTileRowSize64(file_.get()) : TIFFScanlineSize64(file_.get());
    file_.Check(block_width > 0 && stride > 0 && stride * layout_.band_rows <= layout_.block_bytes);
    const int bits = file_.Tag<uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const size_t step = layout_.is_planar ? 1 : file_.Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const size_t channel_count = format_.channel_count();

    HighDepthDownsampler downsampler(layout_.size, target, format_);
    std::vector<uint8_t> blocks(GetBufferBytes());
    std::vector<Output> row(channel_count * width);
    for (int top = 0; top < height; top += layout_.band_rows) {
      for (int64_t left = 0; left < width; left += block_width) {
        for (size_t plane = 0; plane < GetPlaneCount(); ++plane) {
          ReadBlock(left, top, layout_.is_planar ? sample_indices_[plane] : 0,
                    &blocks[plane * layout_.block_bytes]);
        }
        const size_t count = std::min(block_width, width - left);
        for (int y = top; y < std::min(top + layout_.band_rows, height); ++y) {
          for (size_t c = 0; c < channel_count; ++c) {
            const size_t offset = (layout_.is_planar ? c * layout_.block_bytes : 0);
            copier_(&blocks[offset + (y - top) * stride], bits,
                    layout_.is_planar ? 0 : sample_indices_[c], step, count, &row[c],
                    channel_count);
          }
          downsampler.AddRow<Output>(y, std::span(row).first(count * channel_count), left);
        }
      }
    }
    return downsampler.Finish(encoding);
  }

 private:
  size_t GetPlaneCount() const { return layout_.is_planar ? sample_indices_.size() : 1; }

  void ReadBlock(uint32_t left, uint32_t top, uint16_t plane, uint8_t* block) {
    TIFF* tiff = file_.get();
    if (layout_.by_row) {
      file_.Check(TIFFReadScanline(tiff, block, top) == 1);
    } else if (layout_.is_tiled) {
      file_.Check(TIFFReadTile(tiff, block, left, top, 0, plane) > 0);
    } else {
      file_.Check(TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, -1) > 0);
    }
  }

  TiffFile& file_;
  TiffLayout layout_;
  SampleFormat format_;
  std::vector<int> sample_indices_;
  SampleCopier<Output> copier_;
};

// 0 unless the samples are gray, RGB or CMYK intensities.
int CountStoredColors(const TiffFile& file) {
  uint16_t photometric = 0;
  if (TIFFGetField(file.get(), TIFFTAG_PHOTOMETRIC, &photometric) == 0) return 0;
  if (photometric <= PHOTOMETRIC_MINISBLACK) return 1;
  if (photometric == PHOTOMETRIC_RGB) return 3;
  return photometric == PHOTOMETRIC_SEPARATED && file.Tag<uint16_t>(TIFFTAG_INKSET) == INKSET_CMYK
             ? 4
             : 0;
}

// For the sample types that do not fit uint16_t. Null for any other.
SampleCopier<float> FindFloatCopier(int type, int bits) {
  if (type == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return CopySamples<_Float16, float>;
    if (bits == 32) return CopySamples<float, float>;
    return bits == 64 ? CopySamples<double, float> : nullptr;
  }
  if (type == SAMPLEFORMAT_INT && bits == 16) return CopySamples<int16_t, float>;
  if (bits != 32) return nullptr;
  return type == SAMPLEFORMAT_INT ? CopySamples<int32_t, float> : CopySamples<uint32_t, float>;
}

}  // namespace

std::unique_ptr<TiffPageReader> CreateTiffSampleReader(TiffFile& file, const TiffLayout& layout) {
  const int stored_color_count = CountStoredColors(file);
  const int sample_count = file.Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  if (stored_color_count == 0 || sample_count < stored_color_count) return nullptr;

  SampleFormat format{
      .color_count = stored_color_count,
      .is_min_white = file.Tag<uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE};
  // An extra sample that is not declared as alpha is another band, or a saved selection.
  const auto extras = file.ArrayTag<uint16_t, uint16_t>(TIFFTAG_EXTRASAMPLES);
  const auto alpha = std::ranges::find_if(extras, [](int kind) {
    return kind == EXTRASAMPLE_ASSOCALPHA || kind == EXTRASAMPLE_UNASSALPHA;
  });
  const int alpha_index = sample_count - (extras.end() - alpha);
  // Multiband rasters mark their red, green and blue bands as gray with extra samples.
  if (stored_color_count == 1 && alpha_index >= 3) format.color_count = 3;
  std::vector<int> indices =
      std::views::iota(0, format.color_count) | std::ranges::to<std::vector>();
  if (alpha != extras.end() && alpha_index >= format.color_count) {
    format.alpha =
        *alpha == EXTRASAMPLE_ASSOCALPHA ? AlphaMode::kPremultiplied : AlphaMode::kStraight;
    indices.push_back(alpha_index);
  }

  const int bits = file.Tag<uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int type = file.Tag<uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const bool is_plain_rgba =
      stored_color_count == 3 && sample_count == 4 && format.alpha != AlphaMode::kNone;
  const bool is_profiled_cmyk =
      stored_color_count == 4 && !file.ArrayTag<char>(TIFFTAG_ICCPROFILE).empty();
  if (bits <= 8 && (sample_count == stored_color_count || is_plain_rgba) && !is_profiled_cmyk) {
    return nullptr;
  }

  format.max_value = type == SAMPLEFORMAT_IEEEFP
                         ? 0
                         : std::ldexp(1, type == SAMPLEFORMAT_INT ? bits - 1 : bits) - 1;
  format.is_range_exact = bits < 16;
  if (const SampleCopier<float> copier = FindFloatCopier(type, bits)) {
    return std::make_unique<TiffSampleReader<float>>(file, layout, format, indices, copier);
  }
  if (bits < 1 || bits > 16 || (type != SAMPLEFORMAT_UINT && type != SAMPLEFORMAT_VOID)) {
    throw Undecodable("TIFF", fmt::format("SampleFormat {} with {} bits per sample", type, bits));
  }
  const SampleCopier<uint16_t> copier = bits == 16  ? CopySamples<uint16_t, uint16_t>
                                        : bits == 8 ? CopySamples<uint8_t, uint16_t>
                                                    : CopyPackedSamples;
  return std::make_unique<TiffSampleReader<uint16_t>>(file, layout, format, indices, copier);
}

}  // namespace semscene
