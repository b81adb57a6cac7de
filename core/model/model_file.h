// The model file: a header with a checksum, then a v1::Model. See docs/model-file.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "semscene/v1/model.pb.h"

namespace semscene {

inline constexpr uint32_t kModelFormatVersion = 1;

struct ModelFile {
  v1::Model model;
  std::string version;  // The start of the checksum, in hex.
};

// The same model always gives the same bytes.
std::string SerialiseModel(const v1::Model& model);

// Throws, naming the damage, unless `bytes` is a whole file whose parts fit together.
ModelFile ParseModel(std::string_view bytes);

// The same, with the path in any error.
ModelFile ReadModelFile(const std::filesystem::path& path);

// Replaces the file in one step.
void WriteModelFile(const v1::Model& model, const std::filesystem::path& path);

// Throws unless a model can be written at `path` without destroying a file of another kind.
void CheckReplaceableByModel(const std::filesystem::path& path);

// Where the built-in model lies beside this program, in the build tree or once installed.
std::filesystem::path BuiltInModelPath();

}  // namespace semscene
