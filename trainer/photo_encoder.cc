#include "trainer/photo_encoder.h"

#include <mutex>
#include <utility>

#include "base/parallel.h"
#include "base/sha256.h"
#include "trainer/fit/random.h"

namespace semscene {

PhotoEncoder::PhotoEncoder(const v1::Encoder& spec, PhotoReader& reader, Progress progress,
                           bool keep)
    : side_(spec.side()),
      reader_(reader),
      progress_(std::move(progress)),
      keep_(keep),
      encoders_(MakeEncoders(spec, reader.threads())) {
  size_t floats = layout().embedding;
  for (const MapShape& map : layout().maps) floats += map.size();
  capacity_ = kMemoryBytes / (floats * sizeof(float) + size_t{3} * side_ * side_);
}

Error PhotoEncoder::NoPhotoCanBeRead(const PhotoReader& reader) {
  return InvalidInput("no photo can be read; {}", reader.Failures().front());
}

void PhotoEncoder::ForEach(std::string_view stage, const Paths& paths,
                           const std::function<void(size_t, const SharedPhoto&, int)>& use) {
  std::vector<size_t> known;
  std::vector<size_t> unknown;
  Paths to_read;
  for (size_t i = 0; i < paths.size(); ++i) {
    if (kept_.contains(paths[i])) {
      known.push_back(i);
    } else {
      unknown.push_back(i);
      to_read.push_back(paths[i]);
    }
  }
  Stage steps(progress_, stage, known.size());
  ParallelFor(known.size(), reader_.threads(), [&](size_t i, int worker) {
    use(known[i], kept_.at(paths[known[i]]), worker);
    steps.Step();
  });
  if (to_read.empty()) return;

  std::mutex mutex;
  reader_.Read(stage, to_read, [&](const ReadPhoto& read, int worker) {
    const Image& image = read.decoded.image;
    const auto photo = std::make_shared<const EncodedPhoto>(
        EncodedPhoto{Sha256(read.bytes), read.decoded.full_size, read.decoded.region,
                     read.decoded.is_blank, Resize(image, {side_, side_}),
                     encoders_[worker]->EncodeTiles(image, read.decoded.tile_count)});
    use(unknown[read.index], photo, worker);
    const std::lock_guard lock(mutex);
    if (keep_ && kept_.size() < capacity_) kept_[to_read[read.index]] = photo;
  });
}

void FitInt8Ranges(v1::Encoder& spec, const Paths& paths, uint64_t seed, PhotoReader& reader) {
  const Paths sample = Sample(paths, kRangePhotos, seed);
  std::vector<Image> images(sample.size());
  reader.Read("Measuring int8 ranges", sample,
              [&](const ReadPhoto& photo, int) { images[photo.index] = photo.decoded.image; });
  std::erase_if(images, [](const Image& image) { return image.pixels.empty(); });
  if (images.empty()) throw PhotoEncoder::NoPhotoCanBeRead(reader);
  CalibrateInt8(spec, images, reader.threads());
}

}  // namespace semscene
