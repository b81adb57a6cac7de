// The container of HEIC and AVIF files (ISO/IEC 23008-12). It is read here because the libheif of
// Debian 12 decodes only whole images, whereas phones store tiles that can be taken one at a time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/byte_reader.h"

namespace semscene {

inline constexpr std::string_view kHeifName = "HEIC or AVIF";

struct HeifBox {
  std::string_view type;
  std::string_view data;
};

// A picture, a grid of pictures, or metadata.
struct HeifItem {
  std::string_view type;
  std::vector<HeifBox> properties;        // In the order in which they apply.
  std::vector<std::string_view> extents;  // Its data, in pieces.
  std::vector<uint32_t> sources;          // A grid's tiles, row by row.
  std::vector<uint32_t> auxiliaries;      // Such as its alpha plane or its depth map.
  size_t data_bytes = 0;
  bool cut_short = false;
  bool is_premultiplied = false;

  // Empty if it has none of this type.
  std::string_view Property(std::string_view wanted) const;

  std::string Data() const;
};

// The items of a file, whose bytes must outlive it.
class HeifContainer {
 public:
  explicit HeifContainer(std::string_view bytes);

  // Throws if there is no such item, or its data is not all there.
  const HeifItem& Item(uint32_t id) const;
  const HeifItem& Primary() const { return Item(primary_); }

 private:
  HeifItem& Entry(uint32_t id);
  void CountEntry();
  HeifBox TakeBox(ByteReader& boxes);
  std::string_view FindBox(std::string_view boxes, std::string_view type);
  void ReadTypes(ByteReader box);
  void ReadLocations(ByteReader box, std::string_view file, std::string_view inline_data);
  void ReadReferences(ByteReader box);
  void ReadProperties(std::string_view boxes);

  std::map<uint32_t, HeifItem> items_;
  uint32_t primary_ = 0;
  size_t entries_ = 0;
};

}  // namespace semscene
