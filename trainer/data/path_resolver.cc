#include "trainer/data/path_resolver.h"

#include <set>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace semscene {

namespace fs = std::filesystem;

PathResolver::PathResolver(fs::path base_directory) : base_directory_(std::move(base_directory)) {}

fs::path PathResolver::Resolve(const fs::path& path) {
  std::error_code ignored;
  if (exists(base_directory_ / path, ignored)) return path;
  // Both spellings of a directory may exist, with the file in only one of them.
  std::set<fs::path> matches{fs::path()};
  for (const fs::path& component : path) {
    std::set<fs::path> children;
    for (const fs::path& parent : matches) {
      if (exists(base_directory_ / parent / component, ignored))
        children.insert(parent / component);
      const auto [first, last] =
          ListDirectory(parent).equal_range(Composed(Trimmed(component.native())));
      for (auto entry = first; entry != last; ++entry) children.insert(parent / entry->second);
    }
    matches = std::move(children);
  }
  if (matches.size() > 1) {
    throw InvalidInput(
        "\"{}\" matches {} files whose paths differ only in Unicode normalization or in white "
        "space; rename them, or give the exact path",
        Printable(path.string()), matches.size());
  }
  return matches.empty() ? fs::path() : *matches.begin();
}

const PathResolver::Listing& PathResolver::ListDirectory(const fs::path& directory) {
  const auto [listing, is_new] = listings_.try_emplace(directory);
  if (!is_new) return listing->second;
  std::error_code error;
  for (fs::directory_iterator entry(base_directory_ / directory / ".", error), end;
       !error && entry != end; entry.increment(error)) {
    std::string name = entry->path().filename().string();
    std::string key = Composed(Trimmed(name));
    listing->second.emplace(std::move(key), std::move(name));
  }
  return listing->second;
}

}  // namespace semscene
