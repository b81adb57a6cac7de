#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace semscene {

// An image under <outer_name>/<inner_name>/.
struct NestedImage {
  std::filesystem::path path;
  std::string outer_name;
  std::string inner_name;
};

// Returns true if a shared `outer_name` makes two images more than twice as similar as a shared
// `inner_name` does, by a statistically significant margin. Both effects are measured against pairs
// that share neither name, with the built-in model's encoder, on a sample of `images`.
bool IsOuterLevelDominant(std::vector<NestedImage> images, int threads);

}  // namespace semscene
