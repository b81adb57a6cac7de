#pragma once

#include <filesystem>
#include <string>

namespace semscene {

struct TextFile {
  std::string text;  // UTF-8, without a byte order mark.
  // Windows-1252 has no signature, so the file may really be in another single-byte encoding.
  bool is_windows_1252 = false;
};

// Reads UTF-8, UTF-16 with a byte order mark, or Western European text in Windows-1252. Throws for
// anything else. Errors do not name the file.
TextFile ReadTextFile(const std::filesystem::path& path);

}  // namespace semscene
