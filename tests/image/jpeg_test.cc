// Our Huffman readers against libjpeg's own.

#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "core/image/decode.h"
#include "core/image/jpeg/libjpeg.h"
#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

using test::FailsWith;

struct JpegKind {
  std::string name;
  J_COLOR_SPACE space = JCS_YCbCr;
  Size sampling = {1, 1};
  int quality = 90;
  enum { kOneScan, kScanEach, kProgressive, kArithmetic } scans = kOneScan;
  int restart_interval = 0;
  bool optimised = false;
};

void PrintTo(const JpegKind& kind, std::ostream* out) { *out << kind.name; }

// The lower half is noise, which gives long codes and blocks that have no end code.
std::string MakeJpeg(const JpegKind& kind, Size size = {203, 171}) {
  const int channels = kind.space == JCS_CMYK || kind.space == JCS_YCCK ? 4 : 3;
  jpeg_error_mgr errors{};
  jpeg_compress_struct info{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&info);
  unsigned char* bytes = nullptr;
  unsigned long length = 0;
  jpeg_mem_dest(&info, &bytes, &length);
  info.image_width = size.width;
  info.image_height = size.height;
  info.input_components = channels;
  info.in_color_space = channels == 4 ? JCS_CMYK : JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, kind.space);
  jpeg_set_quality(&info, kind.quality, TRUE);
  info.comp_info[0].h_samp_factor = kind.sampling.width;
  info.comp_info[0].v_samp_factor = kind.sampling.height;
  if (channels == 4) info.comp_info[3].h_samp_factor = info.comp_info[3].v_samp_factor = 1;
  info.restart_interval = kind.restart_interval;
  info.optimize_coding = kind.optimised;
  info.arith_code = kind.scans == JpegKind::kArithmetic;
  if (kind.scans == JpegKind::kProgressive) jpeg_simple_progression(&info);
  const jpeg_scan_info scans[] = {{1, {0}, 0, 63}, {1, {1}, 0, 63}, {1, {2}, 0, 63}};
  if (kind.scans == JpegKind::kScanEach) {
    info.scan_info = scans;
    info.num_scans = 3;
  }
  jpeg_start_compress(&info, TRUE);
  const Image photo = test::ScenePicture(2, 1, size).photo;
  std::mt19937 random(1);
  std::vector<uint8_t> row(size.width * channels);
  for (int y = 0; y < size.height; ++y) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = photo.pixels[3 * (y * size.width + i / channels) + i % channels % 3];
      if (2 * y > size.height) row[i] ^= random() % 128;
    }
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&info, &start, 1);
  }
  jpeg_finish_compress(&info);
  std::string file(bytes, bytes + length);
  jpeg_destroy_compress(&info);
  std::free(bytes);
  return file;
}

std::vector<uint8_t> LibjpegPixels(const std::string& file, int reduction) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct info{.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, reinterpret_cast<const uint8_t*>(file.data()), file.size());
  jpeg_read_header(&info, TRUE);
  const bool cmyk = info.num_components == 4;
  info.out_color_space = cmyk ? JCS_CMYK : JCS_RGB;
  info.do_fancy_upsampling = FALSE;
  info.scale_denom = reduction;
  jpeg_start_decompress(&info);
  std::vector<uint8_t> pixels;
  std::vector<uint8_t> row(info.output_width * info.output_components);
  for (JSAMPROW start = row.data(); info.output_scanline < info.output_height;) {
    jpeg_read_scanlines(&info, &start, 1);
    for (size_t i = 0; i < row.size(); ++i) {
      if (!cmyk || i % 4 != 3) pixels.push_back(cmyk ? (row[i] * row[i | 3] + 127) / 255 : row[i]);
    }
  }
  jpeg_destroy_decompress(&info);
  return pixels;
}

class JpegKindTest : public testing::TestWithParam<JpegKind> {};

TEST_P(JpegKindTest, GivesLibjpegsPixelsAtFullHalfAndQuarterScale) {
  const std::string file = MakeJpeg(GetParam());
  for (const int reduction : {1, 2, 4}) {
    EXPECT_TRUE(DecodeImage(file, 171 / reduction).image.pixels == LibjpegPixels(file, reduction))
        << reduction;
  }
}

TEST_P(JpegKindTest, GivesLibjpegsPixelsFromTheDcCoefficients) {
  const std::string file = MakeJpeg(GetParam());
  const std::vector<uint8_t> ours = DecodeImage(file, 171 / 8).image.pixels;
  const std::vector<uint8_t> theirs = LibjpegPixels(file, 8);
  ASSERT_EQ(ours.size(), theirs.size());
  if (GetParam().sampling != Size{2, 2} || GetParam().space == JCS_GRAYSCALE) {
    EXPECT_THAT(ours, testing::Pointwise(testing::FloatNear(1), theirs));
    return;
  }
  // For 4:2:0, libjpeg takes more colour detail from the AC coefficients. The luma is the same.
  for (size_t i = 0; i < ours.size(); i += 3) {
    const auto luma = [&](const auto& rgb) {
      return 0.299 * rgb[i] + 0.587 * rgb[i + 1] + 0.114 * rgb[i + 2];
    };
    ASSERT_NEAR(luma(ours), luma(theirs), 1.5) << i;
  }
}

TEST_P(JpegKindTest, RefusesAFileCutShortAtAnyLength) {
  const std::string file = MakeJpeg(GetParam(), {40, 32});
  for (size_t length = 2; length < file.size() - 2; length += 3) {
    for (const int side : {4, 32}) {
      ASSERT_THAT([&] { DecodeImage(file.substr(0, length), side); }, FailsWith("cut short"))
          << length << " of " << file.size();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, JpegKindTest,
    testing::Values(
        JpegKind{"Plain"}, JpegKind{"Halved", JCS_YCbCr, {2, 2}},
        JpegKind{"HalvedAcross", JCS_YCbCr, {2, 1}}, JpegKind{"Quartered", JCS_YCbCr, {4, 1}},
        JpegKind{"Grey", JCS_GRAYSCALE}, JpegKind{"GreyWithFactors", JCS_GRAYSCALE, {2, 2}},
        JpegKind{"Rgb", JCS_RGB}, JpegKind{"Cmyk", JCS_CMYK}, JpegKind{"Ycck", JCS_YCCK},
        JpegKind{.name = "Best", .quality = 100}, JpegKind{.name = "Worst", .quality = 5},
        JpegKind{.name = "Optimised", .quality = 100, .optimised = true},
        JpegKind{.name = "Sparse", .quality = 20, .optimised = true},
        JpegKind{.name = "Restarts", .sampling = {2, 2}, .restart_interval = 5},
        JpegKind{.name = "ScanEach", .sampling = {2, 1}, .scans = JpegKind::kScanEach},
        JpegKind{.name = "Progressive", .sampling = {2, 2}, .scans = JpegKind::kProgressive},
        JpegKind{
            .name = "ProgressiveRestarts", .scans = JpegKind::kProgressive, .restart_interval = 1},
        JpegKind{.name = "Arithmetic", .scans = JpegKind::kArithmetic}),
    testing::PrintToStringParamName());

TEST(JpegTest, SaysHowMuchOfACutFileThereIs) {
  const std::string file = test::SceneJpeg(3, 0);
  EXPECT_THAT([&] { DecodeImage(file.substr(0, file.size() / 2), 192); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("after [45].% of its rows")));
}

TEST(JpegTest, AnEndMarkerDoesNotHideMissingData) {
  const std::string file = test::SceneJpeg(3, 0);
  for (const int side : {16, 192}) {
    EXPECT_THAT([&] { DecodeImage(file.substr(0, file.size() / 2) + "\xff\xd9", side); },
                FailsWith("breaks off"));
  }
}

TEST(JpegTest, ALostRestartIntervalIsAnError) {
  std::string file = MakeJpeg({.restart_interval = 4});
  const size_t start = file.find("\xff\xd2");
  file.erase(start, file.find("\xff\xd3") - start);
  EXPECT_THAT([&] { DecodeImage(file, 192); }, FailsWith("damaged"));
}

TEST(JpegTest, PaddingAndAMissingEndMarkerLoseNothing) {
  const std::string file = MakeJpeg({});
  const std::string body = file.substr(0, file.size() - 2);
  for (const int side : {16, 192}) {
    for (const std::string& odd : {body, file + "a video", body + "padding\xff\xff\xd9"}) {
      EXPECT_TRUE(DecodeImage(odd, side).image.pixels == DecodeImage(file, side).image.pixels);
    }
  }
}

TEST(JpegTest, AVideoFrameUsesTheStandardTables) {
  const std::string file = MakeJpeg({});
  const std::string frame =
      file.substr(0, file.find("\xff\xc4")) + file.substr(file.find("\xff\xda"));
  EXPECT_TRUE(DecodeImage(frame, 171).image.pixels == LibjpegPixels(file, 1));
  EXPECT_TRUE(DecodeImage(frame, 21).image.pixels == LibjpegPixels(file, 8));
}

TEST(JpegTest, RefusesEndlessScans) {
  std::string file = MakeJpeg({.scans = JpegKind::kProgressive});
  const size_t start = file.find("\xff\xda", file.find("\xff\xda") + 1);
  const std::string scan = file.substr(start, file.find("\xff\xc4", start) - start);
  for (int i = 0; i < 60; ++i) file.insert(start, scan);
  for (const int side : {16, 192}) {
    EXPECT_THAT([&] { DecodeImage(file, side); }, FailsWith("limit of 50 scans"));
  }
}

}  // namespace
}  // namespace semscene
