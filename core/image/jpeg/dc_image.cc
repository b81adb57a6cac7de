#include "core/image/jpeg/dc_image.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/image/colour.h"
#include "core/image/formats.h"
#include "core/image/jpeg/huffman.h"
#include "core/image/shrinker.h"

namespace semscene {
namespace {

int BlocksOver(int pixels, int pixels_each) { return (pixels + pixels_each - 1) / pixels_each; }

Size McuGrid(const jpeg_decompress_struct& info) {
  return {BlocksOver(info.image_width, DCTSIZE * info.max_h_samp_factor),
          BlocksOver(info.image_height, DCTSIZE * info.max_v_samp_factor)};
}

Size BlockGrid(const jpeg_decompress_struct& info, const jpeg_component_info& component) {
  const Size mcus = McuGrid(info);
  return {mcus.width * component.h_samp_factor, mcus.height * component.v_samp_factor};
}

// The DC coefficients of one component. Empty until a scan has given them.
struct DcPlane {
  int width = 0;
  int quantiser = 0;
  std::vector<JCOEF> values;
};

// One component's part in a scan.
struct DcScanPart {
  DcPlane* plane = nullptr;
  Size blocks;                       // In each MCU.
  std::unique_ptr<HuffmanTable> dc;  // Null if the scan adds one bit to each coefficient.
  std::unique_ptr<AcSkipper> ac;     // Null in a progressive file.
  JCOEF last = 0;
};

const JHUFF_TBL* TableNumbered(std::span<JHUFF_TBL* const> tables, size_t number) {
  return number < tables.size() ? tables[number] : nullptr;
}

DcScanPart StartPart(const jpeg_decompress_struct& info, const jpeg_component_info& component,
                     DcPlane& plane) {
  DcScanPart part{&plane, {1, 1}};
  if (info.comps_in_scan > 1) part.blocks = {component.h_samp_factor, component.v_samp_factor};
  const bool progressive = info.progressive_mode != 0;
  const bool refines = progressive && info.Ah != 0;
  if (refines == plane.values.empty()) throw Undecodable("JPEG", "its scans are out of order");
  if (refines) return part;

  const size_t table = component.quant_tbl_no;
  if (table >= NUM_QUANT_TBLS || info.quant_tbl_ptrs[table] == nullptr) {
    throw Undecodable("JPEG", "a quantisation table is missing");
  }
  const Size grid = BlockGrid(info, component);
  plane = {grid.width, info.quant_tbl_ptrs[table]->quantval[0], std::vector<JCOEF>(grid.area())};
  part.dc =
      std::make_unique<HuffmanTable>(TableNumbered(info.dc_huff_tbl_ptrs, component.dc_tbl_no));
  if (!progressive) {
    part.ac =
        std::make_unique<AcSkipper>(TableNumbered(info.ac_huff_tbl_ptrs, component.ac_tbl_no));
  }
  return part;
}

// Inlined, its loops would share registers with the caller's, and spill the bit buffer.
[[gnu::noinline]] void ReadDcScan(const jpeg_decompress_struct& info, std::span<DcPlane> planes) {
  std::vector<DcScanPart> parts;
  size_t blocks = 0;
  for (const jpeg_component_info* component : std::span(info.cur_comp_info, info.comps_in_scan)) {
    parts.push_back(StartPart(info, *component, planes[component->component_index]));
    blocks += parts.back().blocks.area();
  }
  const bool progressive = info.progressive_mode != 0;
  if (blocks > D_MAX_BLOCKS_IN_MCU || (progressive && info.Se != 0)) {
    throw Undecodable("JPEG", "a scan's header is invalid");
  }
  const int unit = progressive ? 1 << info.Al : 1;
  const jpeg_component_info& first = *info.cur_comp_info[0];
  const Size mcus =
      parts.size() > 1 ? McuGrid(info) : CheckedSize(first.width_in_blocks, first.height_in_blocks);
  ScanData data(info, mcus.area());
  for (int row = 0; row < mcus.height; ++row) {
    for (int column = 0; column < mcus.width; ++column) {
      data.ReadMcu([&](ScanBits& bits, bool restarted) {
        for (DcScanPart& part : parts) {
          if (restarted) part.last = 0;
          const auto [width, height] = part.blocks;
          JCOEF* value = &part.plane->values[row * height * part.plane->width + column * width];
          for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
              const int read = part.dc ? part.last += part.dc->ReadDc(bits) : bits.Take(1);
              value[y * part.plane->width + x] |= read * unit;
              if (part.ac) part.ac->Skip(bits);
            }
          }
        }
      });
    }
  }
}

std::vector<DcPlane> ReadDcPlanes(jpeg_decompress_struct& info) {
  std::vector<DcPlane> planes(info.num_components);
  const bool one_scan = jpeg_has_multiple_scans(&info) == 0;
  do {
    info.progress->progress_monitor(reinterpret_cast<j_common_ptr>(&info));
    if (info.progressive_mode == 0 || info.Ss == 0) ReadDcScan(info, planes);
    if (one_scan) break;
    SkipBytes(info, ScanLength(UnreadBytes(info)));
  } while (info.marker->read_markers(&info) == JPEG_REACHED_SOS);
  if (std::ranges::any_of(planes, [](const DcPlane& plane) { return plane.values.empty(); })) {
    throw Undecodable("JPEG", "a colour component has no scan");
  }
  return planes;
}

// Writes component `c` of row `y`, repeating the samples of one that is stored smaller.
// `samples` is scratch space.
void SampleDcRow(const jpeg_decompress_struct& info, const DcPlane& plane, int c, int y,
                 std::span<uint8_t> row, size_t channels, std::vector<uint8_t>& samples) {
  const int stored = info.comp_info[c].h_samp_factor;
  const int full = info.max_h_samp_factor;
  const int quantiser = plane.quantiser;
  const JCOEF* value =
      &plane.values[y * info.comp_info[c].v_samp_factor / info.max_v_samp_factor * plane.width];
  const size_t count = BlocksOver(row.size(), channels);
  // Dequantizing in a loop of its own vectorizes.
  samples.resize(plane.width);
  uint8_t* __restrict const out = samples.data();
  for (size_t x = 0, end = samples.size(); x < end; ++x) {
    out[x] = std::clamp(((value[x] * quantiser + 4) >> 3) + 128, 0, 255);
  }
  uint8_t* const pixels = row.data();
  if (stored == full || 2 * stored == full) {
    const int shift = stored == full ? 0 : 1;
    for (size_t x = 0; x < count; ++x) pixels[x * channels] = out[x >> shift];
  } else {
    for (size_t x = 0; x < count; ++x) pixels[x * channels] = out[x * stored / full];
  }
}

}  // namespace

bool HasDcImage(const jpeg_decompress_struct& info) {
  return info.arith_code == 0 && info.jpeg_color_space != JCS_UNKNOWN &&
         TableNumbered(info.dc_huff_tbl_ptrs, info.cur_comp_info[0]->dc_tbl_no) != nullptr;
}

size_t DcImageMemoryBytes(const jpeg_decompress_struct& info) {
  size_t bytes = 0;
  for (const jpeg_component_info& component : std::span(info.comp_info, info.num_components)) {
    bytes += sizeof(JCOEF) * BlockGrid(info, component).area();
  }
  return bytes;
}

Image ReadDcImage(jpeg_decompress_struct& info, const DecodeTarget& target,
                  const InvertedCmykConverter& cmyk_converter) {
  const std::vector<DcPlane> planes = ReadDcPlanes(info);
  const Size size{BlocksOver(info.image_width, DCTSIZE), BlocksOver(info.image_height, DCTSIZE)};
  const J_COLOR_SPACE space = info.jpeg_color_space;
  const size_t channels = std::max(3, info.num_components);
  Shrinker shrinker(size, target);
  std::vector<uint8_t> row(size.width * channels);
  std::vector<uint8_t> samples;
  for (int y = 0; y < size.height; ++y) {
    for (size_t c = 0; c < channels; ++c) {
      const int source = space == JCS_GRAYSCALE ? 0 : c;
      SampleDcRow(info, planes[source], source, y, std::span(row).subspan(c), channels, samples);
    }
    if (space == JCS_YCbCr || space == JCS_YCCK) YccToRgb(row, channels);
    if (space == JCS_YCCK) {
      for (size_t i = 0; i < row.size(); ++i) row[i] = i % 4 == 3 ? row[i] : 255 - row[i];
    }
    shrinker.AddRow(y, channels == 4 ? cmyk_converter.ConvertRow(row) : std::span(row));
  }
  return std::move(shrinker).Finish();
}

}  // namespace semscene
