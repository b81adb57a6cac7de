#include "support/files.h"

#include <cstdlib>
#include <fstream>

namespace semscene::test {

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "semscene-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw InvalidInput("cannot make {}", name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

std::filesystem::path TempDir::Write(const std::filesystem::path& name,
                                     std::string_view contents) const {
  std::filesystem::path file = path_ / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::filesystem::path SourcePath(const std::filesystem::path& name) { return SEMSCENE_ROOT / name; }

std::filesystem::path PublicData(const std::filesystem::path& name) {
  const char* chosen = std::getenv("SEMSCENE_DATA");
  return (chosen != nullptr ? chosen : SourcePath("../shared/data")) / name;
}

}  // namespace semscene::test
