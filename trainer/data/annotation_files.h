#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "trainer/data/shapes/drawing.h"

namespace semscene {

struct Annotation {
  std::filesystem::path file;
  std::optional<Drawing> drawing;  // Without one, the file is a mask, which is not yet read.
};

struct FoundAnnotations {
  std::map<std::filesystem::path, Annotation> of_photo;
  std::map<std::filesystem::path, std::string> failures;  // Why each of these files is left out.
};

// Pairs `photos` with the annotations in `path`, a file or a folder, as docs/annotations.md
// describes. Throws if a pairing is in doubt.
FoundAnnotations FindAnnotations(const std::filesystem::path& path,
                                 std::span<const std::filesystem::path> photos, int threads);

}  // namespace semscene
