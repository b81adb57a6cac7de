#include "trainer/data/annotation_files.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/photo_files.h"
#include "trainer/data/pairing.h"
#include "trainer/data/shapes/readers.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// Parsing takes about five times a file's size.
constexpr size_t kMaxAnnotationBytes = size_t{1} << 30;

void ListFiles(const fs::path& folder, std::set<fs::path>& seen, std::vector<fs::path>& files) {
  if (!seen.insert(canonical(folder)).second) return;
  std::error_code error;
  const std::set<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error) throw InvalidInput("{}: cannot list the folder: {}", folder.string(), error.message());
  for (const fs::directory_entry& entry : entries) {
    // Pascal VOC's masks of that name number the objects, not their classes.
    if (IsHidden(entry.path()) || entry.path().filename() == "SegmentationObject") continue;
    if (entry.is_directory(error)) ListFiles(entry.path(), seen, files);
    if (entry.is_regular_file(error)) files.push_back(entry.path());
  }
}

bool IsDrawingFile(const fs::path& file) {
  return LowerCaseExtension(file) == ".json" || LowerCaseExtension(file) == ".xml";
}

DrawingFile ReadDrawingFile(const fs::path& file) {
  const std::string text = ReadFile(file, kMaxAnnotationBytes);
  if (text.empty()) throw InvalidInput("the file is empty");
  if (LowerCaseExtension(file) == ".json") return ParseJsonDrawings(text);
  return ParseXmlDrawing(text, absolute(file).lexically_normal().parent_path());
}

// A photo's own shapes come first, then its entry in a COCO file, its mask, and bare boxes.
constexpr int kMaskRank = 2;
int RankOf(DrawingFile::Kind kind) {
  if (kind == DrawingFile::Kind::kBoxes) return kMaskRank + 1;
  return kind == DrawingFile::Kind::kOnePhoto ? 0 : 1;
}

}  // namespace

FoundAnnotations FindAnnotations(const fs::path& path, std::span<const fs::path> photos,
                                 int threads) {
  std::vector<fs::path> files;
  if (std::error_code error; !exists(path, error)) {
    throw InvalidInput("{}: no such file or folder", path.string());
  }
  const bool one_file = !is_directory(path);
  if (std::set<fs::path> seen; one_file) {
    files = {path};
  } else {
    ListFiles(path, seen, files);
  }

  FoundAnnotations found;
  std::vector<DrawingFile> contents(files.size());
  std::mutex mutex;
  ParallelFor(files.size(), threads, [&](size_t i, int) {
    try {
      if (IsDrawingFile(files[i])) contents[i] = ReadDrawingFile(files[i]);
    } catch (const Error& error) {
      const std::lock_guard lock(mutex);
      found.failures[files[i]] = error.what();
    }
  });

  Pairing pairing(photos, one_file ? fs::path() : path, files);
  std::vector<Annotation> offered;
  std::vector<fs::path> foreign;
  for (size_t i = 0; i < files.size(); ++i) {
    const fs::path& file = files[i];
    const DrawingFile::Kind kind = contents[i].kind;
    if (LowerCaseExtension(file) == ".png" && !pairing.IsPhoto(file)) {
      pairing.Offer({.file = file, .rank = kMaskRank});
      offered.push_back({file});
    }
    for (Drawing& drawing : contents[i].drawings) {
      pairing.Offer({file, drawing.photo, kind != DrawingFile::Kind::kManyPhotos, RankOf(kind)});
      offered.push_back({file, std::move(drawing)});
    }
    if (IsDrawingFile(file) && kind == DrawingFile::Kind::kOther) foreign.push_back(file);
  }

  std::set<std::string> bare_stems;
  const std::map<fs::path, size_t> pairs = pairing.Pairs();
  for (const fs::path& photo : photos) {
    if (const auto pair = pairs.find(photo); pair == pairs.end()) {
      bare_stems.insert(PairingKey(photo));
    } else {
      found.of_photo.emplace(photo, offered[pair->second]);
    }
  }
  // Other JSON and XML files are worth a word only where annotations were expected of them.
  for (const fs::path& file : foreign) {
    if (!one_file && !bare_stems.contains(PairingKey(file))) continue;
    found.failures.emplace(file, LowerCaseExtension(file) == ".xml"
                                     ? "it has no <annotation> element, as LabelMe's files do"
                                     : "it has neither labelme's \"shapes\" nor COCO's \"images\", "
                                       "\"annotations\" and \"categories\"");
  }
  return found;
}

}  // namespace semscene
