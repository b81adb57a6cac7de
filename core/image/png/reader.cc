#include "core/image/png/reader.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <span>

#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/png/filters.h"

namespace semscene {
namespace {

// Takes `chunks` up to the end of the first whole one of this type, and returns its data.
std::optional<std::string_view> TakeChunk(std::string_view& chunks, std::string_view type) {
  // The length and the type come before the data, and a checksum after it.
  constexpr size_t kFrameBytes = 12;
  while (chunks.size() >= kFrameBytes) {
    ByteReader chunk(chunks, "PNG");
    const size_t length = chunk.BigEndian(4);
    if (length > chunks.size() - kFrameBytes) break;
    chunks.remove_prefix(kFrameBytes + length);
    const std::string_view typed = chunk.Take(4 + length);
    if (!typed.starts_with(type)) continue;
    if (chunk.BigEndian(4) == crc32_gzip_refl(0, Unsigned(typed), typed.size())) {
      return typed.substr(4);
    }
    const bool critical = type[0] <= 'Z';
    if (critical) throw Undecodable("PNG", fmt::format("the checksum of {} is wrong", type));
  }
  return std::nullopt;
}

// The one zlib stream that runs through the data chunks of an image or a frame.
class PngInflater {
 public:
  explicit PngInflater(const PngFrame& frame) : chunks_(frame.chunks), type_(frame.data_type) {
    isal_inflate_init(state_.get());
  }

  void Fill(std::span<uint8_t> out) {
    state_->next_out = out.data();
    state_->avail_out = out.size();
    while (true) {
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) {
        throw Undecodable("PNG", "its data cannot be inflated");
      }
      if (state_->avail_out == 0) return;
      if (state_->block_state == ISAL_BLOCK_FINISH) throw Undecodable("PNG", "it lacks some rows");
      if (state_->avail_in == 0) NextChunk();
    }
  }

 private:
  void NextChunk() {
    std::optional<std::string_view> data = TakeChunk(chunks_, type_);
    if (!data) throw CutShort("PNG");
    if (type_ == "fdAT") data->remove_prefix(std::min<size_t>(4, data->size()));  // Its number.
    // The chunks' checksums make zlib's own header and checksum needless.
    for (; header_bytes_ > 0 && !data->empty(); --header_bytes_) data->remove_prefix(1);
    state_->next_in = const_cast<uint8_t*>(Unsigned(*data));
    state_->avail_in = data->size();
  }

  std::string_view chunks_;
  std::string_view type_;
  int header_bytes_ = 2;
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

struct PngPass {
  int left, top, across, down;
};

constexpr PngPass kAdam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                              {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
constexpr PngPass kOnlyPass[] = {{0, 0, 1, 1}};

}  // namespace

PngReader::PngReader(std::string_view bytes) : chunks_(bytes.substr(kPngSignature.size())) {
  if (chunks_.substr(0, 8).ends_with("CgBI")) throw Undecodable("PNG", "it is Apple's variant");
  ByteReader header(Chunk("IHDR"), "PNG");
  const int64_t width = header.BigEndian(4);
  size_ = CheckedSize(width, header.BigEndian(4));
  bits_ = header.Byte();
  constexpr int kChannelsOfType[] = {1, 0, 3, 1, 2, 0, 4};
  const size_t type = header.Byte();
  channels_ = type < std::size(kChannelsOfType) ? kChannelsOfType[type] : 0;
  has_palette_ = type == 3;
  const uint32_t methods = header.BigEndian(3);  // Of compression, filtering and interlacing.
  interlaced_ = methods == 1;
  if (channels_ == 0 || methods > 1 || !std::has_single_bit<unsigned>(bits_) ||
      bits_ > (has_palette_ ? 8 : 16) || (channels_ > 1 && bits_ < 8)) {
    throw Undecodable("PNG", "its header is invalid");
  }
}

std::string_view PngReader::Chunk(std::string_view type) const {
  std::string_view rest = chunks_;
  return TakeChunk(rest, type).value_or(std::string_view());
}

std::generator<std::string_view> PngReader::FindChunks(std::string_view type) const {
  for (std::string_view rest = chunks_; const auto data = TakeChunk(rest, type);) co_yield *data;
}

std::generator<PngFrame> PngReader::FindFrames() const {
  const char* const first_data = Chunk("IDAT").data();
  for (std::string_view rest = chunks_; const auto data = TakeChunk(rest, "fcTL");) {
    ByteReader fields(*data, "PNG");
    fields.Take(4);
    const int64_t width = fields.BigEndian(4);
    PngFrame frame{.rect = {.size = CheckedSize(width, fields.BigEndian(4))},
                   .chunks = rest,
                   .data_type = std::less()(rest.data(), first_data) ? "IDAT" : "fdAT"};
    frame.rect.left = fields.BigEndian(4);
    frame.rect.top = fields.BigEndian(4);
    fields.Take(4);
    frame.dispose_op = fields.Byte();
    frame.blend_op = fields.Byte();
    co_yield frame;
  }
}

void PngReader::ReadRows(const std::function<void(const PngRow&)>& handle) const {
  ReadRows({.rect = {.size = size_}, .chunks = chunks_, .data_type = "IDAT"}, handle);
}

void PngReader::ReadRows(const PngFrame& frame,
                         const std::function<void(const PngRow&)>& handle) const {
  if (has_palette_ && Chunk("PLTE").empty()) {
    throw Chunk("IEND").data() == nullptr ? CutShort("PNG")
                                          : Undecodable("PNG", "it has no palette");
  }
  PngInflater inflater(frame);
  const int pixel_bits = channels_ * bits_;
  for (const PngPass pass : interlaced_ ? std::span<const PngPass>(kAdam7) : kOnlyPass) {
    const int count = (frame.rect.size.width - pass.left + pass.across - 1) / pass.across;
    if (count == 0) continue;
    PngUnfilter rows((count * pixel_bits + 7) / 8, (pixel_bits + 7) / 8);
    for (int y = pass.top; y < frame.rect.size.height; y += pass.down) {
      inflater.Fill(rows.input());
      handle({y, pass.left, pass.across, count, rows.Next()});
    }
  }
}

}  // namespace semscene
