#pragma once

#include <filesystem>
#include <string>

namespace semscene {

// An ONNX file, with any weights that it keeps in files beside it moved inside.
std::string ReadWholeOnnx(const std::filesystem::path& path);

// Throws unless `bytes` is an ONNX network that needs no other file.
void CheckOnnxIsWhole(const std::string& bytes);

}  // namespace semscene
