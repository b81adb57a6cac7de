#include "base/photo_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// Lowercase shell patterns.
constexpr std::array kSystemDirectoryPatterns = {
    // Windows, macOS and Linux
    "$recycle.bin", "recycler", "system volume information", "found.[0-9][0-9][0-9]", "__macosx",
    "backups.backupdb", "network trash folder", "temporary items", "thevolumesettingsfolder",
    "lost+found",
    // Synology, QNAP, Asustor, Buffalo, NetApp, Samba and Nextcloud
    "[#@]recycle", "[#@]recycle[ ._-]bin", "[#@~]snapshot", "[#@~]snapshots", "~snapsht",
    "@recently-snapshot", "@gmt-[0-9]*", "@eadir", "@tmp", "@sharebin", "@sharesnap", "@syno*",
    "@__thumb", "@transcode", "network recycle bin*", "trashbox", "files_trashbin",
    "files_versions",
    // Lightroom
    "*.lrdata", "*.lrcat-data"};

// Directories whose names are ambiguous. Each is generated if `marker`, relative to it, exists.
struct MarkedDirectory {
  std::string_view name;
  const char* marker;
};
constexpr auto kMarkedDirectories = std::to_array<MarkedDirectory>({
    {"recycled", "INFO2"},
    {"recycled", "desktop.ini"},
    {"thumbs", ".immich"},
    {"encoded-video", ".immich"},
    {"captureone", "Cache"},
});

// Photo libraries that keep the originals in one subdirectory, and derived images in the others.
constexpr auto kLibraryExtensions = std::to_array<std::string_view>(
    {".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".cocatalog"});

enum class EntryType : char { kPhoto, kDirectory, kDirectoryLink };

}  // namespace

bool IsHidden(const fs::path& path) {
  const std::string name = AsciiLowerCase(path.filename().native());
  if (name.starts_with('.') || path.filename() == "RECYCLED") return true;
  if (std::ranges::contains(kLibraryExtensions, LowerCaseExtension(path.parent_path()))) {
    return name != "originals" && name != "masters";
  }
  std::error_code ignored;
  return std::ranges::any_of(
             kSystemDirectoryPatterns,
             [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; }) ||
         std::ranges::any_of(kMarkedDirectories, [&](const MarkedDirectory& directory) {
           return name == directory.name && exists(path / directory.marker, ignored);
         });
}

bool HasImageExtension(const fs::path& path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>(
      {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".tif", ".tiff", ".heic",
       ".heics", ".heif", ".hif", ".avif", ".avifs", ".jxl", ".gif", ".bmp", ".dib", ".ppm", ".pgm",
       ".pnm",
       // Camera raw formats
       ".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".srf", ".sr2", ".raf", ".orf",
       ".rw2", ".rwl", ".pef", ".srw", ".3fr", ".iiq", ".erf", ".kdc", ".dcr", ".mrw", ".mos",
       ".mef"});
  return std::ranges::contains(kExtensions, LowerCaseExtension(path));
}

struct PhotoWalker::Visit {
  fs::path path;
  fs::path real_path;
  bool is_below_link;
  const PhotoCallback& on_photo;
  const SkipCallback& on_skip;
};

void PhotoWalker::AddRoot(const fs::path& directory) {
  std::error_code ignored;
  roots_.insert(fs::canonical(directory, ignored));
}

void PhotoWalker::Walk(const fs::path& directory, const PhotoCallback& on_photo,
                       const SkipCallback& on_skip) {
  AddRoot(directory);
  std::error_code ignored;  // VisitDirectory() reports the error.
  VisitDirectory({directory, fs::canonical(directory, ignored), false, on_photo, on_skip});
}

bool PhotoWalker::IsReachableFromRoot(fs::path real_path) const {
  for (; !roots_.contains(real_path); real_path = real_path.parent_path()) {
    if (!real_path.has_relative_path() || IsHidden(real_path)) return false;
  }
  return true;
}

void PhotoWalker::VisitDirectory(const Visit& visit) {
  // Bare names, packed end to end, keep a folder of a million photos small.
  std::pmr::monotonic_buffer_resource name_arena;
  std::vector<std::pair<const char*, EntryType>> entries;
  std::error_code error;
  for (fs::directory_iterator entry(visit.path, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code broken_link;
    EntryType type = EntryType::kPhoto;
    if (entry->is_directory(broken_link)) {
      if (IsHidden(visit.real_path / name)) {
        visit.on_skip(entry->path(), true);
        continue;
      }
      type = entry->is_symlink(broken_link) ? EntryType::kDirectoryLink : EntryType::kDirectory;
    } else if (name.starts_with('.')) {
      continue;
    } else if (!HasImageExtension(entry->path()) ||
               !(broken_link || entry->is_regular_file(broken_link))) {
      // A broken link is kept, so that it is reported. Reading a pipe or socket would block.
      visit.on_skip(entry->path(), false);
      continue;
    }
    char* copy = static_cast<char*>(name_arena.allocate(name.size() + 1, 1));
    std::copy_n(name.c_str(), name.size() + 1, copy);
    entries.emplace_back(copy, type);
  }
  if (error) visit.on_photo(visit.path, "cannot list the folder: " + error.message());

  std::ranges::sort(entries, [](auto a, auto b) { return std::strcmp(a.first, b.first) < 0; });
  for (const auto& [name, type] : entries) {
    if (type == EntryType::kPhoto) {
      visit.on_photo(visit.path / name, "");
      continue;
    }
    Visit child{visit.path / name, visit.real_path / name, visit.is_below_link, visit.on_photo,
                visit.on_skip};
    if (type == EntryType::kDirectoryLink) {
      child.real_path = fs::canonical(child.path, error);
      child.is_below_link = true;
      if (!error && IsReachableFromRoot(child.real_path)) continue;
      roots_.insert(child.real_path);
    } else if (visit.is_below_link && roots_.contains(child.real_path)) {
      continue;
    }
    VisitDirectory(child);
  }
}

}  // namespace semscene
