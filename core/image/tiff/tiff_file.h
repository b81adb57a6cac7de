#pragma once

#include <tiffio.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace semscene {

// A libtiff handle on a page, initially the first, of a file in memory, which prints nothing.
// `bytes` must outlive it.
class TiffFile {
 public:
  // The most that it reads, and so holds, of a page's tags. Those that do not fit are left out.
  static constexpr size_t kMaxTagBytes = size_t{8} << 20;

  explicit TiffFile(std::string_view bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }

  // A tag that has one value, or its default, or else 0.
  template <typename Value>
  Value Tag(uint32_t tag) const {
    Value value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  // A tag that has a count and an array; empty if it is missing.
  template <typename Value, typename Count = uint32_t>
  std::span<const Value> ArrayTag(uint32_t tag) const {
    Count count = 0;
    const Value* values = nullptr;
    if (TIFFGetField(get(), tag, &count, &values) == 0 || values == nullptr) return {};
    return {values, count};
  }

  // Moves to the next page. False if there is none.
  bool ReadNextPage();

  // Throws what libtiff reported, unless `succeeded`.
  void Check(bool succeeded) const;

 private:
  tmsize_t Read(void* out, tmsize_t count);

  std::string_view bytes_;
  uint64_t position_ = 0;
  size_t allowance_ = kMaxTagBytes;
  bool read_past_end_ = false;
  std::string error_ = "a tag is invalid";
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace semscene
