#include "trainer/data/label_file.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/photo_files.h"
#include "base/text.h"
#include "trainer/data/csv_table.h"
#include "trainer/data/label_map.h"
#include "trainer/data/path_resolver.h"
#include "trainer/data/text_file.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

struct ListedPhoto {
  int line = 0;
  fs::path path;  // As written.
  std::string label;
  std::string class_key;
};

std::vector<ListedPhoto> ParseListedPhotos(std::string_view text) {
  const std::vector<CsvColumn> columns = {
      {.name = "path",
       .other_names = {"file path", "filepath", "image path", "file", "file name", "filename",
                       "image", "image name", "photo"}},
      {.name = "label", .other_names = {"class", "class name", "category", "scene", "labels"}}};
  const auto is_data = [](std::span<const std::string> row) {
    return HasImageExtension(Trimmed(row[0]));
  };
  std::vector<ListedPhoto> photos;
  for (CsvRow& row : ParseCsvTable(text, columns, is_data)) {
    std::ranges::replace(row.cells["path"], '\\', '/');
    const fs::path path = fs::path(row.cells["path"]).lexically_normal();
    const std::string label = TidyName(row.cells["label"]);
    if (Trimmed(path.native()).empty()) throw InvalidInput("row {} has no path", row.line);
    const ListedPhoto listed{row.line, path, label, FoldedName(label)};
    if (label == kNoneLabel) {
      throw InvalidInput(
          R"(row {} has the label {}, which is no class; give "{}" one, or remove the row)",
          row.line, kNoneLabel, Printable(path.string()));
    }
    if (listed.class_key.empty()) {
      throw InvalidInput("row {} has no label; give \"{}\" one, or remove the row", row.line,
                         Printable(path.string()));
    }
    photos.push_back(listed);
  }
  if (photos.empty()) throw InvalidInput("it lists no photos");
  return photos;
}

// Returns `rows` by their paths as the file system spells them, relative to `base_directory`, or an
// empty map if none of the files exists.
std::map<fs::path, ListedPhoto> ResolveListedPhotos(std::span<const ListedPhoto> rows,
                                                    const fs::path& base_directory) {
  PathResolver resolver(base_directory);
  std::map<fs::path, ListedPhoto> photos;
  bool has_existing_file = false;
  for (const ListedPhoto& row : rows) {
    fs::path path = resolver.Resolve(row.path);
    if (path.empty())
      path = resolver.Resolve(fs::path(Trimmed(row.path.native())).lexically_normal());
    std::error_code ignored;
    has_existing_file |= is_regular_file(base_directory / path, ignored);
    const ListedPhoto& first = photos.emplace(path.empty() ? row.path : path, row).first->second;
    if (first.class_key != row.class_key) {
      throw InvalidInput(R"(rows {} and {} label {} as "{}" and as "{}"; keep one of them)",
                         first.line, row.line, Printable(first.path.string()),
                         Printable(first.label), Printable(row.label));
    }
  }
  if (!has_existing_file) photos.clear();
  return photos;
}

}  // namespace

void AddLabelFile(const fs::path& file, PhotosByClass& by_class, std::vector<std::string>& notes) {
  Concerning(file.string(), [&] {
    const TextFile contents = ReadTextFile(file);
    if (contents.is_windows_1252) {
      notes.push_back(Printable(file.string()) +
                      " is not UTF-8, and was read as Windows-1252; save it as UTF-8 if a class "
                      "name looks wrong");
    }
    const std::vector<ListedPhoto> rows = ParseListedPhotos(contents.text);
    fs::path base = file.parent_path();
    std::map<fs::path, ListedPhoto> photos = ResolveListedPhotos(rows, base);
    if (photos.empty()) {
      base.clear();  // The working directory.
      photos = ResolveListedPhotos(rows, base);
    }
    if (photos.empty()) {
      throw InvalidInput(
          "none of its photos is there: {} does not exist; a path starts from the CSV's folder",
          Printable((file.parent_path() / rows.front().path).string()));
    }
    std::map<std::string, std::map<std::string, int>> spellings;
    for (const auto& [path, listed] : photos) ++spellings[listed.class_key][listed.label];
    for (const auto& [name, known] : by_class) spellings[FoldedName(name)] = {{name, 1}};
    for (const auto& [path, listed] : photos) {
      // A model keeps these names, and must hold no absolute path.
      const fs::path name =
          path.is_relative() ? path : path.parent_path().filename() / path.filename();
      by_class[CommonestSpelling(spellings[listed.class_key])].push_back(
          {base / path, Printable(name.string())});
    }
  });
}

}  // namespace semscene
