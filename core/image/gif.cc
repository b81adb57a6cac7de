#include <gif_lib.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/image/animation.h"
#include "core/image/formats.h"
#include "core/image/shrinker.h"

namespace semscene {
namespace {

class GifDecoder : public Decoder {
 public:
  explicit GifDecoder(std::string_view bytes) : rest_(bytes) {}
  ~GifDecoder() override {
    if (file_ != nullptr) DGifCloseFile(file_, nullptr);
  }

  Size ReadHeader() override {
    const auto read = [](GifFileType* file, GifByteType* out, int count) {
      auto& self = *static_cast<GifDecoder*>(file->UserData);
      const int copied = self.rest_.copy(reinterpret_cast<char*>(out), count);
      self.rest_.remove_prefix(copied);
      return copied;
    };
    int error = D_GIF_ERR_NO_IMAG_DSCR;
    file_ = DGifOpen(this, read, &error);
    if (file_ == nullptr) Fail(error);
    if (!ReadFrameHeader()) throw Undecodable("GIF", "it has no frame");
    const GifImageDesc& frame = file_->Image;
    // Browsers widen a screen that is too small for the first frame.
    return size_ = CheckedSize(std::max(file_->SWidth, frame.Left + frame.Width),
                               std::max(file_->SHeight, frame.Top + frame.Height));
  }

  size_t MemoryBytes(Size /*min_size*/) override { return GetAnimationMemoryBytes(size_); }

  // The first frame, on a white screen.
  Image Decode(const DecodeTarget& target) override {
    const GifImageDesc& frame = file_->Image;
    std::vector<GifColorType> palette = GetPalette();
    if (control_.TransparentColor >= 0) palette[control_.TransparentColor] = {255, 255, 255};

    Shrinker shrinker(size_, target);
    std::vector<uint8_t> row(3 * size_.width, 255);
    for (int y = 0; y < size_.height; ++y) {
      if (y < frame.Top || y >= frame.Top + frame.Height) shrinker.AddRow(y, row);
    }
    ReadFrameRows([&](int y, std::span<const GifPixelType> indices) {
      auto* out = reinterpret_cast<GifColorType*>(row.data()) + frame.Left;
      for (const GifPixelType index : indices) *out++ = palette[index];
      shrinker.AddRow(frame.Top + y, row);
    });
    return std::move(shrinker).Finish();
  }

  std::generator<Image> DecodeFrames(DecodeTarget target) override {
    if (size_.area() > kMaxAnimationPixels) co_return;
    using enum AnimationCanvas::Disposal;
    AnimationCanvas canvas(size_);
    std::vector<uint8_t> row;
    do {
      const GifImageDesc& frame = file_->Image;
      const int mode = control_.DisposalMode;
      canvas.BeginFrame({frame.Left, frame.Top, {frame.Width, frame.Height}},
                        mode == DISPOSE_BACKGROUND ? kClear
                        : mode == DISPOSE_PREVIOUS ? kRestore
                                                   : kKeep,
                        /*blend=*/true);
      const std::vector<GifColorType> palette = GetPalette();
      ReadFrameRows([&](int y, std::span<const GifPixelType> indices) {
        row.clear();
        for (const GifPixelType index : indices) {
          const uint8_t alpha = index == control_.TransparentColor ? 0 : 255;
          row.insert(row.end(),
                     {palette[index].Red, palette[index].Green, palette[index].Blue, alpha});
        }
        canvas.DrawRow(y, row);
      });
      co_yield canvas.Render(target);
    } while (!rest_.empty() && ReadFrameHeader());
  }

 private:
  // False at the end of the file.
  bool ReadFrameHeader() {
    control_ = {.TransparentColor = NO_TRANSPARENT_COLOR};
    for (GifRecordType type = UNDEFINED_RECORD_TYPE; type != IMAGE_DESC_RECORD_TYPE;) {
      Check(DGifGetRecordType(file_, &type));
      if (type == TERMINATE_RECORD_TYPE) return false;
      if (type == EXTENSION_RECORD_TYPE) ReadExtension();
    }
    Check(DGifGetImageDesc(file_));
    CheckedSize(file_->Image.Width, file_->Image.Height);
    return true;
  }

  std::vector<GifColorType> GetPalette() const {
    const ColorMapObject* map =
        file_->Image.ColorMap != nullptr ? file_->Image.ColorMap : file_->SColorMap;
    if (map == nullptr) throw Undecodable("GIF", "it has no palette");
    std::vector<GifColorType> palette(map->Colors, map->Colors + map->ColorCount);
    palette.resize(256);
    return palette;
  }

  void ReadFrameRows(const std::function<void(int, std::span<const GifPixelType>)>& on_row) {
    const GifImageDesc& frame = file_->Image;
    using Passes = std::vector<std::pair<int, int>>;
    std::vector<GifPixelType> indices(frame.Width);
    for (const auto& [first, step] :
         frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
      for (int y = first; y < frame.Height; y += step) {
        Check(DGifGetLine(file_, indices.data(), frame.Width));
        on_row(y, indices);
      }
    }
  }

  [[noreturn]] void Fail(int error) const {
    if (rest_.empty()) throw CutShort("GIF");
    const char* cause = GifErrorString(error);
    throw Undecodable("GIF", cause != nullptr ? cause : "a header is invalid");
  }

  void Check(int status) const {
    if (status != GIF_OK) Fail(file_->Error);
  }

  void ReadExtension() {
    int code = 0;
    GifByteType* block = nullptr;
    Check(DGifGetExtension(file_, &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
      DGifExtensionToGCB(block[0], block + 1, &control_);
    }
    while (block != nullptr) Check(DGifGetExtensionNext(file_, &block));
  }

  std::string_view rest_;
  GifFileType* file_ = nullptr;
  GraphicsControlBlock control_{};
  Size size_;
};

}  // namespace

std::unique_ptr<Decoder> OpenGif(std::string_view bytes) {
  return std::make_unique<GifDecoder>(bytes);
}

}  // namespace semscene
