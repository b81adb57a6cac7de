#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/image/decode_target.h"
#include "core/image/heif/codecs.h"
#include "core/image/heif/container.h"

namespace semscene {

// A HEIF item that is a grid of coded pictures, or a single one. The container must outlive it.
class TiledPicture {
 public:
  TiledPicture(const HeifContainer& container, const HeifItem& item);

  Size size() const { return size_; }

  // What decoding one tile takes. A tile that would take more than the first is refused.
  size_t MemoryBytes() const;

  // The part `crop`, averaged down to `target`, in sRGB. A gray picture has equal channels, and an
  // alpha plane keeps its values.
  Image Decode(const Rect& crop, const DecodeTarget& target) const;

 private:
  // Calls `on_tile` with each tile that `target` needs, the part of it inside `crop`, and that
  // part's position in `crop`.
  using TileCallback = std::function<void(const YuvPicture&, const Rect& part, int x, int y)>;
  void DecodeTiles(const Rect& crop, const DecodeTarget& target, const TileCallback& on_tile) const;

  const HeifItem* item_;
  std::vector<const HeifItem*> tiles_;
  const HeifCodec* codec_ = nullptr;
  int columns_ = 1;
  Size size_;
  Size tile_size_;
  size_t picture_bytes_ = 0;
  size_t most_data_bytes_ = 0;
};

}  // namespace semscene
