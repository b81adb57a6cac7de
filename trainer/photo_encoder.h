#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "core/encoder/encoder.h"
#include "trainer/data/photo_reader.h"

namespace semscene {

using Paths = std::vector<std::filesystem::path>;

struct EncodedPhoto {
  std::string content_hash;
  // These three are as in DecodedImage.
  Size full_size;
  Region region;
  bool is_blank = false;
  Image square;  // Stretched to the encoder's side.
  Features features;
};
using SharedPhoto = std::shared_ptr<const EncodedPhoto>;

// Reads and encodes photos on the reader's threads. It can keep the first kMemoryBytes of them, so
// that each stage of training need not encode them again.
class PhotoEncoder {
 public:
  static constexpr size_t kMemoryBytes = size_t{1} << 30;

  // `reader` must outlive it.
  PhotoEncoder(const v1::Encoder& spec, PhotoReader& reader, Progress progress, bool keep);

  const FeatureLayout& layout() const { return encoders_.front()->layout(); }
  Encoder& encoder(int worker) { return *encoders_[worker]; }
  // How many photos fit in kMemoryBytes.
  size_t capacity() const { return capacity_; }

  // Stops adding to the cache, before a last pass that nothing would reuse.
  void StopCaching() { keep_ = false; }

  // What make(index in `paths`, photo, worker) gives for each readable photo, in the order of
  // `paths`. Throws if there is none.
  template <typename Make>
  auto Map(std::string_view stage, const Paths& paths, const Make& make) {
    using Result = std::invoke_result_t<Make, size_t, SharedPhoto, int>;
    std::vector<std::optional<Result>> slots(paths.size());
    ForEach(stage, paths, [&](size_t index, const SharedPhoto& photo, int worker) {
      slots[index] = make(index, photo, worker);
    });
    std::vector<Result> results;
    for (std::optional<Result>& slot : slots) {
      if (slot) results.push_back(std::move(*slot));
    }
    if (results.empty()) throw NoPhotoCanBeRead(reader_);
    return results;
  }

  static Error NoPhotoCanBeRead(const PhotoReader& reader);

 private:
  void ForEach(std::string_view stage, const Paths& paths,
               const std::function<void(size_t, const SharedPhoto&, int)>& use);

  int side_;
  PhotoReader& reader_;
  Progress progress_;
  bool keep_;
  Encoders encoders_;
  size_t capacity_;
  std::map<std::filesystem::path, SharedPhoto> kept_;
};

// Switches `spec` to int8, with ranges measured on a sample of `paths`. No label is used.
inline constexpr size_t kRangePhotos = 128;
void FitInt8Ranges(v1::Encoder& spec, const Paths& paths, uint64_t seed, PhotoReader& reader);

}  // namespace semscene
