#pragma once

#include <filesystem>
#include <string>

namespace semscene {

// The bytes to send for an image file: its own if they fit in a request, and otherwise those of a
// downsampled copy of the same shape. Thread-safe; it holds one such large file at a time.
std::string ReadImageForRequest(const std::filesystem::path& path);

}  // namespace semscene
