#include "core/description/mask.h"

#include <spng.h>

#include <cstdlib>

#include "data/annotated.h"

namespace semscene::test {
namespace {

class MaskTest : public testing::Test {
 protected:
  static std::string Png(spng_ihdr header, const std::vector<uint8_t>& rows,
                         const std::vector<spng_plte_entry>& colours = {}) {
    spng_ctx* context = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_ihdr(context, &header);
    spng_plte palette{static_cast<uint32_t>(colours.size())};
    std::ranges::copy(colours, palette.entries);
    if (!colours.empty()) spng_set_plte(context, &palette);
    int status =
        spng_encode_image(context, rows.data(), rows.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    EXPECT_EQ(status, 0) << spng_strerror(status);
    size_t size = 0;
    void* bytes = spng_get_png_buffer(context, &size, &status);
    std::string file(static_cast<char*>(bytes), size);
    std::free(bytes);
    spng_ctx_free(context);
    return file;
  }

  std::string Read(const std::string& png, Size photo = {3, 1}) {
    return Letters(DecodeMask(png, vocabulary_, photo), vocabulary_);
  }

  TempDir dir_;
  v1::Vocabulary vocabulary_ = ReadVocabulary(dir_.Write("v.csv",
                                                         "id,label,concept,colour\n"
                                                         "1,a,a,#FF0000\n"
                                                         "2,b,b,\"0, 0, 255\"\n"
                                                         "3,c,c,\n"
                                                         "300,d,d,\n"
                                                         "4,blur,,\n"));
};

TEST_F(MaskTest, GreyValuesAreIdsAtAnyDepth) {
  EXPECT_EQ(Read(Png({3, 1, 8, 0}, {1, 4, 255})), "a..");
  EXPECT_EQ(Read(Png({3, 1, 2, 0}, {0b01'11'00'00})), "ac.");
  EXPECT_EQ(Read(Png({3, 1, 16, 0}, {44, 1, 2, 0, 0, 0})), "db.");
  EXPECT_EQ(Read(Png({3, 1, 8, 4}, {1, 255, 2, 255, 99, 0})), "ab.");
  EXPECT_EQ(Read(ColourPng({0x030303, 0x010101, 0})), "ca.");
}

TEST_F(MaskTest, APalettesIndicesAreIdsUnlessItsColoursSayMore) {
  const std::vector<uint8_t> row = {0, 1, 2};
  EXPECT_EQ(Read(Png({3, 1, 8, 3}, row, {{9, 8, 7}, {6, 5, 4}, {3, 2, 1}})), ".ab");
  EXPECT_EQ(Read(Png({3, 1, 8, 3}, row, {{0, 0, 0}, {0, 0, 255}, {255, 0, 0}})), ".ba");
  EXPECT_EQ(Read(Png({3, 1, 8, 3}, row, {{0, 0, 0}, {3, 3, 3}, {1, 1, 1}})), ".ca");
  EXPECT_EQ(Read(Png({3, 1, 8, 3}, {0, 1, 1}, {{0, 0, 0}, {255, 255, 255}})), ".aa");
}

TEST_F(MaskTest, ColoursAreTheVocabularysOrVocs) {
  EXPECT_EQ(Read(ColourPng({0x0000ff, 0xffffff, 0xff0000})), "b.a");
  EXPECT_EQ(Read(ColourPng({0x808000, 0xe0e0c0, 0x800000})), "c.a");
  EXPECT_EQ(Read(Png({3, 1, 8, 6}, {255, 0, 0, 128, 7, 8, 9, 0, 0, 0, 255, 255})), "a.b");
}

TEST_F(MaskTest, NamesWhatItCannotRead) {
  EXPECT_THAT([&] { Read(ColourPng({0xff0000, 0xfe0000, 0})); }, FailsWith("colour #fe0000"));
  EXPECT_THAT([&] { Read(Png({3, 1, 8, 0}, {1, 9, 0})); }, FailsWith("value 9"));
  EXPECT_THAT([&] { Read(ColourPng({0, 0, 0}), {3, 3}); }, FailsWith("shape of its photo"));
  EXPECT_THAT([&] { Read(ColourPng({0, 0, 0}).substr(0, 45)); }, FailsWith("cut short"));
  EXPECT_THAT([&] { Read("\xff\xd8"); }, FailsWith("must be a PNG"));
  std::vector<int> photo(300);
  for (int i = 0; i < 300; ++i) photo[i] = i;
  EXPECT_THAT([&] { Read(ColourPng(photo), {300, 1}); }, FailsWith("over 256 colours"));
}

TEST_F(MaskTest, ALargeMaskIsSampledInterlacedOrNot) {
  const Size size{3072, 9};
  std::vector<uint8_t> pixels(size.area());
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = 1 + (i % size.width / 3 + i / size.width) % 3;
  for (const uint8_t interlace : {0, 1}) {
    const ConceptMap map =
        DecodeMask(Png({3072, 9, 8, 0, 0, 0, interlace}, pixels), vocabulary_, size);
    ASSERT_EQ(map.cols, kMaxMaskSide);
    ASSERT_EQ(map.rows, 9);
    for (int i = 0; i < map.rows * map.cols; ++i) {
      ASSERT_EQ(map.cells[i], (i % map.cols + i / map.cols) % 3) << i;
    }
  }
}

}  // namespace
}  // namespace semscene::test
