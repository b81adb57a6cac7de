#include <dav1d/dav1d.h>

#include <cerrno>
#include <memory>
#include <string>

#include "core/image/heif/codecs.h"

namespace semscene {
namespace {

// A progressive AVIF has up to four layers.
constexpr int kMaxAv1Frames = 4;

// Takes an open bitstream unit (AV1, 5.3), and returns its type.
int TakeObu(ByteReader& data) {
  const uint8_t header = data.Byte();
  if ((header & 4) != 0) data.Take(1);
  uint64_t size = data.rest().size();
  if ((header & 2) != 0) {
    size = 0;
    for (int shift = 0, byte = 0x80; byte >= 0x80 && shift < 56; shift += 7) {
      byte = data.Byte();
      size |= uint64_t{byte & 0x7fU} << shift;
    }
  }
  data.Take(size);
  return header >> 3 & 15;
}

CodedFormat ProbeAv1(const HeifItem& item) {
  const std::string data = item.Data();
  std::string_view sequence;
  int frames = 0;
  for (ByteReader rest(data, "AVIF"); !rest.rest().empty();) {
    const std::string_view before = rest.rest();
    const int type = TakeObu(rest);
    if (type == DAV1D_OBU_FRAME || type == DAV1D_OBU_FRAME_HDR) ++frames;
    if (type != DAV1D_OBU_SEQ_HDR) continue;
    const std::string_view unit = before.substr(0, before.size() - rest.rest().size());
    if (!sequence.empty() && unit != sequence) {
      throw Undecodable("AVIF", "a picture has two different headers");
    }
    sequence = unit;
  }
  Dav1dSequenceHeader header{};
  if (sequence.empty() || frames == 0 || frames > kMaxAv1Frames ||
      dav1d_parse_sequence_header(&header, Unsigned(sequence), sequence.size()) != 0) {
    throw Undecodable("AVIF", "a picture's header is invalid");
  }
  return {CheckedSize(header.max_width, header.max_height), 8 + 2 * header.hbd, header.layout,
          frames};
}

void DecodeAv1(const HeifItem& item, bool smooth,
               const std::function<void(const YuvPicture&)>& use) {
  const auto check = [](int status) {
    if (status != 0) throw Undecodable("AVIF", "its pixels cannot be decoded");
  };
  const CodedFormat format = ProbeAv1(item);
  Dav1dSettings settings{};
  dav1d_default_settings(&settings);
  settings.n_threads = 1;
  settings.max_frame_delay = 1;
  settings.apply_grain = 0;
  settings.all_layers = 0;
  settings.frame_size_limit = format.size.area();
  settings.logger = {};
  // Later layers are predicted from the filtered ones before.
  if (!smooth && format.frames == 1) settings.inloop_filters = DAV1D_INLOOPFILTER_NONE;

  const std::string bytes = item.Data();
  Dav1dContext* context = nullptr;
  check(dav1d_open(&context, &settings));
  const std::unique_ptr<Dav1dContext*, decltype(&dav1d_close)> close(&context, dav1d_close);
  Dav1dData data{};
  check(
      dav1d_data_wrap(&data, Unsigned(bytes), bytes.size(), [](const uint8_t*, void*) {}, nullptr));
  const std::unique_ptr<Dav1dData, decltype(&dav1d_data_unref)> drop(&data, dav1d_data_unref);
  check(dav1d_send_data(context, &data));
  Dav1dPicture image{};
  int status = dav1d_get_picture(context, &image);
  if (status == DAV1D_ERR(EAGAIN)) status = dav1d_get_picture(context, &image);  // Drains it.
  check(status);
  const std::unique_ptr<Dav1dPicture, decltype(&dav1d_picture_unref)> release(&image,
                                                                              dav1d_picture_unref);
  YuvPicture picture{.format = {{image.p.w, image.p.h}, image.p.bpc, image.p.layout},
                     .colours = {image.seq_hdr->mtrx,
                                 image.seq_hdr->color_range != 0,
                                 {image.seq_hdr->pri, image.seq_hdr->trc}},
                     .strides = {image.stride[0], image.stride[1], image.stride[1]}};
  for (int c = 0; c < 3; ++c) picture.planes[c] = static_cast<const uint8_t*>(image.data[c]);
  use(picture);
}

}  // namespace

const HeifCodec kAv1Codec = {ProbeAv1, DecodeAv1};

}  // namespace semscene
