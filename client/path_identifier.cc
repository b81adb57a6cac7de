#include "client/path_identifier.h"

#include "client/shard.h"

namespace semscene {

Hash128 PathIdentifier::ComputeId(std::string_view path) {
  const std::string_view name = GetFileName(path);
  const std::string_view directory = path.substr(0, path.size() - name.size());
  if (directory != directory_ || resolved_directory_.empty()) {
    directory_ = directory;
    const std::filesystem::path absolute_path = working_directory_ / directory;
    std::error_code error;
    const std::filesystem::path resolved = weakly_canonical(absolute_path, error);
    resolved_directory_ = (error ? absolute_path.lexically_normal() : resolved) / "";
  }
  return ComputeHash128(resolved_directory_ + std::string(name));
}

}  // namespace semscene
