#include "core/image/tiff/tiff_file.h"

#include <array>
#include <cstdio>
#include <limits>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "core/image/formats.h"

namespace semscene {

TiffFile::TiffFile(std::string_view bytes) : bytes_(bytes) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  const auto on_error = [](TIFF*, void* self, const char*, const char* format, va_list values) {
    std::array<char, 200> message{};
    std::vsnprintf(message.data(), message.size(), format, values);
    static_cast<TiffFile*>(self)->error_ = Printable(message.data());
    return 1;
  };
  const auto on_warning = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxDecodeBytes);

  const auto read = [](void* self, void* out, tmsize_t count) {
    return static_cast<TiffFile*>(self)->Read(out, count);
  };
  const auto write = [](void*, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto seek = [](void* self, toff_t offset, int whence) -> toff_t {
    TiffFile& file = *static_cast<TiffFile*>(self);
    if (whence == SEEK_CUR) offset += file.position_;
    if (whence == SEEK_END) offset += file.bytes_.size();
    return file.position_ = offset;
  };
  const auto close = [](void*) { return 0; };
  const auto size = [](void* self) -> toff_t {
    return static_cast<TiffFile*>(self)->bytes_.size();
  };
  tiff_.reset(TIFFClientOpenExt("TIFF", "rm", this, read, write, seek, close, size, nullptr,
                                nullptr, options.get()));
  Check(tiff_ != nullptr);
  allowance_ = std::numeric_limits<size_t>::max();
}

bool TiffFile::ReadNextPage() {
  allowance_ = kMaxTagBytes;
  const bool has_page = TIFFReadDirectory(get()) == 1;
  allowance_ = std::numeric_limits<size_t>::max();
  return has_page;
}

tmsize_t TiffFile::Read(void* out, tmsize_t count) {
  if (position_ > bytes_.size() || std::cmp_greater(count, bytes_.size() - position_)) {
    read_past_end_ = true;
  }
  if (position_ > bytes_.size() || std::cmp_greater(count, allowance_)) return 0;
  const size_t copied = bytes_.copy(static_cast<char*>(out), count, position_);
  position_ += copied;
  allowance_ -= copied;
  return copied;
}

void TiffFile::Check(bool succeeded) const {
  if (!succeeded) throw read_past_end_ ? CutShort("TIFF") : Undecodable("TIFF", error_);
}

}  // namespace semscene
