#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "client/text_hash.h"

namespace semscene {

// Gives one ID to a/x.jpg, ./a//x.jpg, /here/a/x.jpg and link-to-a/x.jpg. A link to a file has an
// ID of its own.
class PathIdentifier {
 public:
  Hash128 ComputeId(std::string_view path);

 private:
  std::filesystem::path working_directory_ = std::filesystem::current_path();
  // The most recent directory, as written and as resolved.
  std::string directory_;
  std::string resolved_directory_;
};

}  // namespace semscene
