#include "trainer/data/annotations.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "core/description/mask.h"
#include "core/image/decode.h"

namespace semscene {

Annotations::Annotations(const std::filesystem::path& path,
                         std::optional<v1::Vocabulary> vocabulary,
                         std::span<const std::filesystem::path> photos, int threads) {
  FoundAnnotations found = FindAnnotations(path, photos, threads);
  annotations_ = std::move(found.of_photo);
  for (const auto& [file, cause] : found.failures) failures_[file] = file.string() + ": " + cause;
  total_ = annotations_.size() + failures_.size();
  if (total_ == 0) {
    throw InvalidInput(
        "{}: no annotation here belongs to a photo; a.jpg needs a.png, a.json, a.xml, or an entry "
        "in a COCO file",
        path.string());
  }
  LabelTally tally;
  TallyMasks(vocabulary ? &*vocabulary : nullptr, threads, tally);
  TallyDrawings(tally);
  CheckFailures();

  vocabulary_ = vocabulary ? *vocabulary : tally.AsVocabulary();
  if (!vocabulary && vocabulary_.concepts().empty()) {
    throw InvalidInput("{}: the annotations have no labelled shape that covers any of a photo",
                       path.string());
  }
  label_map_ = LabelMap(vocabulary_);
  for (auto& [folder, legend] : legends_) legend.Resolve(label_map_);
  if (const std::string unmapped = tally.Unmapped(vocabulary_); !unmapped.empty()) {
    notes_.push_back(
        vocabulary ? "labels that the vocabulary lacks were left unlabelled: " + unmapped
                   : fmt::format("only the {} commonest labels became concepts; use --vocabulary "
                                 "to map the rest: {}",
                                 kMaxConcepts, unmapped));
  }
}

void Annotations::TallyMasks(const v1::Vocabulary* vocabulary, int threads, LabelTally& tally) {
  std::vector<const std::filesystem::path*> masks;
  for (const auto& [photo, annotation] : annotations_) {
    if (annotation.drawing) continue;
    masks.push_back(&annotation.file);
    const std::filesystem::path folder = annotation.file.parent_path();
    legends_.try_emplace(folder, folder, vocabulary);
  }
  ParallelFor(masks.size(), threads, [&](size_t i, int) {
    const std::filesystem::path& file = *masks[i];
    try {
      const auto labels =
          legends_.at(file.parent_path()).NamedLabelsIn(ReadFile(file, kMaxImageBytes));
      const std::lock_guard lock(mutex_);
      for (const v1::VocabularyLabel& label : labels) tally.Add(label.name(), label.mask_value());
    } catch (const Error& error) {
      const std::lock_guard lock(mutex_);
      failures_[file] = file.string() + ": " + error.what();
    }
  });
  std::erase_if(annotations_, [&](const auto& of) { return failures_.contains(of.second.file); });
  if (std::ranges::any_of(legends_, [](const auto& of) { return of.second.assumes_voc(); })) {
    notes_.emplace_back(
        "the masks have Pascal VOC's colours, so their values were given its 20 names; use "
        "--vocabulary if they mean something else");
  }
}

void Annotations::TallyDrawings(LabelTally& tally) {
  int degenerate = 0;
  std::filesystem::path example;
  for (const auto& [photo, annotation] : annotations_) {
    if (!annotation.drawing) continue;
    for (const Shape& shape : annotation.drawing->shapes) tally.Add(shape.label);
    if (degenerate == 0) example = annotation.file;
    degenerate += annotation.drawing->degenerate;
  }
  if (degenerate > 0) {
    notes_.push_back(
        fmt::format("skipped {} degenerate {} (no label, or no area in the photo), {}in {}",
                    degenerate, degenerate == 1 ? "shape" : "shapes",
                    degenerate == 1 ? "" : "the first ", Printable(example.string())));
  }
}

void Annotations::CheckFailures() const {
  if (2 * failures_.size() <= total_) return;
  throw InvalidInput("{}{}", Printable(failures_.begin()->second),
                     total_ > 1 ? " (most of the annotations cannot be used)" : "");
}

ConceptMap Annotations::ReadMask(const Annotation& annotation, Size size, int orientation) const {
  if (!annotation.drawing) {
    return DecodeMask(ReadFile(annotation.file, kMaxImageBytes),
                      legends_.at(annotation.file.parent_path()).values(), size, orientation);
  }
  const Size drawn_on = annotation.drawing->size.area() > 0 ? annotation.drawing->size : size;
  ConceptMap mask = Rasterise(*annotation.drawing, drawn_on, [&](const std::string& label) {
    const int id = label_map_.ConceptOf(label).value_or(-1);
    return id < 0 ? kUnlabelled : static_cast<uint8_t>(id);
  });
  return AlignWithPhoto(std::move(mask), drawn_on, size, orientation);
}

ConceptMap Annotations::MaskOf(const std::filesystem::path& photo, Size size) const {
  const Annotation& annotation = annotations_.at(photo);
  try {
    try {
      return ReadMask(annotation, size, 1);
    } catch (const Error&) {
      // It may have been drawn on the photo as it is stored.
      return ReadMask(annotation, size, DecodeImage(ReadFile(photo), 16).orientation);
    }
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    failures_[photo] = fmt::format("{}, for {}: {}", annotation.file.string(),
                                   photo.filename().string(), error.what());
    CheckFailures();
    return {1, 1, {kUnlabelled}};
  }
}

std::vector<std::string> Annotations::Notes() const {
  std::vector<std::string> notes = notes_;
  const std::lock_guard lock(mutex_);
  for (const auto& [file, failure] : failures_) notes.push_back("skipped " + Printable(failure));
  return notes;
}

}  // namespace semscene
