// Camera raw files, through the preview that the camera embedded. The sensor data is not read.

#include <libraw/libraw.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/image/formats.h"

namespace semscene {
namespace {

class RawDecoder : public Decoder {
 public:
  RawDecoder(std::string_view bytes, std::unique_ptr<Decoder> bitmap_preview)
      : bytes_(bytes), preview_(std::move(bitmap_preview)) {}

  bool Open() {
    // The default handlers print to standard error.
    raw_->set_dataerror_handler(nullptr, nullptr);
    raw_->set_memerror_handler(nullptr, nullptr);
    return raw_->open_buffer(const_cast<char*>(bytes_.data()), bytes_.size()) == LIBRAW_SUCCESS;
  }

  // LibRaw only locates the preview: unpack_thumb() of version 0.20 overruns its buffer on corrupt
  // files.
  Size ReadHeader() override {
    const uint64_t offset = raw_->get_internal_data_pointer()->internal_data.toffset;
    const std::string_view data =
        bytes_.substr(std::min<uint64_t>(offset, bytes_.size()), raw_->imgdata.thumbnail.tlength);
    if (data.starts_with("\xff\xd8")) preview_ = OpenJpeg(data);
    if (!preview_) throw MakeUnreadableRawError();
    return Concerning(kContext, [&] { return preview_->ReadHeader(); });
  }

  size_t MemoryBytes(Size min_size) override {
    return sizeof(LibRaw) + preview_->MemoryBytes(min_size);
  }

  int ReadOrientation() override {
    constexpr int kOrientationOfFlip[] = {1, 2, 4, 3, 5, 8, 6, 7};
    const int preview_orientation = preview_->ReadOrientation();
    return preview_orientation != 1 ? preview_orientation
                                    : kOrientationOfFlip[raw_->imgdata.sizes.flip & 7];
  }

  Image Decode(const DecodeTarget& target) override {
    return Concerning(kContext, [&] { return preview_->Decode(target); });
  }

 private:
  static constexpr std::string_view kContext = "the raw file's preview";

  std::string_view bytes_;
  std::unique_ptr<LibRaw> raw_ = std::make_unique<LibRaw>();
  std::unique_ptr<Decoder> preview_;
};

}  // namespace

std::unique_ptr<Decoder> OpenRaw(std::string_view bytes, std::unique_ptr<Decoder> bitmap_preview) {
  auto decoder = std::make_unique<RawDecoder>(bytes, std::move(bitmap_preview));
  return decoder->Open() ? std::move(decoder) : nullptr;
}

}  // namespace semscene
