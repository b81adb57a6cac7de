#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "base/limits.h"
#include "core/image/formats.h"
#include "core/image/metadata.h"
#include "core/image/tiff/page.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

// A strip larger than this is read a row at a time, if its coding allows.
constexpr uint64_t kLargeStripBytes = 4 << 20;
constexpr int kMaxTiffPages = 64;

bool IsPreviewPage(const TiffFile& file) {
  return (file.Tag<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

// Whether the first page holds sensor data, or says that another does.
bool IsCertainlyRaw(const TiffFile& file) {
  constexpr int kPhotometricLinearRaw = 34892;
  const int photometric = file.Tag<uint16_t>(TIFFTAG_PHOTOMETRIC);
  return photometric == PHOTOMETRIC_CFA || photometric == kPhotometricLinearRaw ||
         file.Tag<const uint8_t*>(TIFFTAG_DNGVERSION) != nullptr;
}

// Some raw formats are marked only by the camera's make and by where their sensor data is. An
// exported TIFF keeps the make too.
bool IsPossiblyRaw(const TiffFile& file) {
  if (IsPreviewPage(file)) return true;
  return file.Tag<const char*>(TIFFTAG_MAKE) != nullptr &&
         file.Tag<uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_MINISBLACK &&
         (!file.ArrayTag<uint64_t, uint16_t>(TIFFTAG_SUBIFD).empty() ||
          file.Tag<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_OJPEG);
}

class TiffDecoder : public Decoder {
 public:
  TiffDecoder(std::string_view bytes, std::unique_ptr<TiffFile> file, bool skips_previews)
      : bytes_(bytes), file_(std::move(file)), skips_previews_(skips_previews) {}

  Size ReadHeader() override {
    for (int page_index = 0; skips_previews_ && IsPreviewPage(*file_); ++page_index) {
      if (page_index == kMaxTiffPages || !file_->ReadNextPage()) {
        throw InvalidInput(
            "the TIFF has only a preview where its image should be, as a camera raw file of an "
            "unknown kind does; export it as JPEG or TIFF");
      }
    }
    OpenPage();
    return layout_.size;
  }

  size_t MemoryBytes(Size /*min_size*/) override {
    // The other codecs keep copies of their own.
    return 4 * std::min(bytes_.size(), TiffFile::kMaxTagBytes) + max_coded_bytes_ +
           reader_->GetBufferBytes() + (HasSimpleCoding() ? 0 : 3 * layout_.block_bytes);
  }

  int ReadOrientation() override {
    uint16_t orientation = 0;
    if (TIFFGetField(file_->get(), TIFFTAG_ORIENTATION, &orientation) == 1) {
      return std::clamp<int>(orientation, 1, 8);
    }
    return ParseXmpOrientation(std::string_view(file_->ArrayTag<char>(TIFFTAG_XMLPACKET)));
  }

  Image Decode(const DecodeTarget& target) override {
    CheckNotZeroFilled();
    return reader_->Decode(
        target, {std::string(std::string_view(file_->ArrayTag<char>(TIFFTAG_ICCPROFILE)))});
  }

  // Only while the pages have the size of the first, for which the memory was budgeted.
  std::generator<Image> DecodeFrames(DecodeTarget target) override {
    if (TIFFLastDirectory(file_->get()) != 0) co_return;
    const Size size = layout_.size;
    const size_t budget_bytes = MemoryBytes({}) + kLargeStripBytes;
    while (layout_.size == size && MemoryBytes({}) <= budget_bytes) {
      co_yield Decode(target);
      reader_.reset();
      if (!file_->ReadNextPage() || IsPreviewPage(*file_)) break;
      OpenPage();
    }
  }

 private:
  void OpenPage() {
    TIFF* tiff = file_->get();
    layout_ = {.size = CheckedSize(file_->Tag<uint32_t>(TIFFTAG_IMAGEWIDTH),
                                   file_->Tag<uint32_t>(TIFFTAG_IMAGELENGTH)),
               .is_tiled = TIFFIsTiled(tiff) != 0,
               .is_planar = file_->Tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE &&
                            file_->Tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) > 1};
    const int photometric = file_->Tag<uint16_t>(TIFFTAG_PHOTOMETRIC);
    // The block size depends on this mode, which libtiff's conversion to RGBA would set later.
    if (photometric == PHOTOMETRIC_YCBCR && !layout_.is_planar &&
        file_->Tag<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    const uint32_t block_count =
        layout_.is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    layout_.block_bytes = layout_.is_tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    decoded_bytes_ += static_cast<double>(layout_.block_bytes) * block_count;
    if (decoded_bytes_ > 10.0 * kMaxImagePixels) {
      throw Undecodable("TIFF", "its strips or tiles hold far more than its pixels");
    }
    max_coded_bytes_ = 0;
    for (uint32_t i = 0; i < block_count; ++i) {
      const uint64_t count = TIFFGetStrileByteCount(tiff, i);
      if (count > bytes_.size()) throw CutShort("TIFF");
      max_coded_bytes_ = std::max(max_coded_bytes_, count);
    }
    layout_.by_row = !layout_.is_tiled && !layout_.is_planar &&
                     layout_.block_bytes > kLargeStripBytes && photometric != PHOTOMETRIC_YCBCR &&
                     HasSimpleCoding();
    const auto rows =
        file_->Tag<uint32_t>(layout_.is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    layout_.band_rows = layout_.by_row ? 1 : std::clamp<uint32_t>(rows, 1, layout_.size.height);
    if (layout_.by_row) layout_.block_bytes = TIFFScanlineSize64(tiff);

    reader_ = CreateTiffSampleReader(*file_, layout_);
    if (!reader_) reader_ = CreateTiffRgbaReader(*file_, layout_);
  }

  bool HasSimpleCoding() const {
    constexpr int kSimple[] = {COMPRESSION_NONE,     COMPRESSION_LZW,
                               COMPRESSION_DEFLATE,  COMPRESSION_ADOBE_DEFLATE,
                               COMPRESSION_PACKBITS, COMPRESSION_CCITTFAX3,
                               COMPRESSION_CCITTFAX4};
    return std::ranges::contains(kSimple, file_->Tag<uint16_t>(TIFFTAG_COMPRESSION));
  }

  // The codecs reject zeros, but uncompressed rows at the end of the file would be read as black.
  void CheckNotZeroFilled() const {
    if (file_->Tag<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) return;
    const uint64_t offset = TIFFGetStrileOffset(file_->get(), 0);
    const size_t stride =
        layout_.is_tiled ? TIFFTileRowSize64(file_->get()) : TIFFScanlineSize64(file_->get());
    if (offset < bytes_.size() && stride > 0 && (bytes_.size() - offset) % stride == 0 &&
        // The padding of the last tile is zeros too.
        (!layout_.is_tiled || CountTrailingZeros(bytes_) > layout_.block_bytes) &&
        IsZeroFilledRaster(bytes_.substr(offset), stride)) {
      throw MakeZeroFilledError("TIFF");
    }
  }

  std::string_view bytes_;
  std::unique_ptr<TiffFile> file_;
  bool skips_previews_;
  TiffLayout layout_;
  uint64_t max_coded_bytes_ = 0;
  double decoded_bytes_ = 0;  // Of all the pages opened so far.
  std::unique_ptr<TiffPageReader> reader_;
};

}  // namespace

// Most raw formats are TIFF files, though libtiff cannot open all of them.
std::unique_ptr<Decoder> OpenTiff(std::string_view bytes) {
  std::unique_ptr<TiffFile> file;
  try {
    file = std::make_unique<TiffFile>(bytes);
  } catch (const Error&) {
    if (std::unique_ptr<Decoder> decoder = OpenRaw(bytes)) return decoder;
    throw;
  }
  const bool is_raw = IsCertainlyRaw(*file) || bytes.substr(8, 3) == "CR\2";
  if (is_raw || IsPossiblyRaw(*file)) {
    std::unique_ptr<Decoder> preview;
    if (IsPreviewPage(*file)) {
      preview = std::make_unique<TiffDecoder>(bytes, std::make_unique<TiffFile>(bytes),
                                              /*skips_previews=*/false);
    }
    if (std::unique_ptr<Decoder> decoder = OpenRaw(bytes, std::move(preview))) return decoder;
    if (is_raw) throw MakeUnreadableRawError();
  }
  return std::make_unique<TiffDecoder>(bytes, std::move(file), /*skips_previews=*/true);
}

}  // namespace semscene
