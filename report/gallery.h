#pragma once

#include <string>
#include <vector>

#include "base/progress.h"
#include "semscene/v1/service.pb.h"

namespace semscene {

// The most pictures, and the most failures, that a gallery holds.
inline constexpr size_t kGalleryPictures = 1500;
inline constexpr size_t kGalleryFailures = 200;

struct GalleryPhoto {
  std::string path;
  std::string label;
  std::string error;  // Empty unless the photo failed.
  float confidence = 0;
};

// A self-contained page of the photos by label, the least certain first. When there are too many,
// the labels share the pictures evenly, and the page counts what it leaves out. Reads the files of
// the photos that it shows.
std::string GalleryHtml(const v1::ModelInfo& model, std::vector<GalleryPhoto> photos, int threads,
                        const Progress& progress);

}  // namespace semscene
