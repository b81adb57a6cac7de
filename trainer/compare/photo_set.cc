#include "trainer/compare/photo_set.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "core/description/describer.h"
#include "core/description/visual.h"
#include "core/encoder/classic.h"
#include "trainer/fit/copies.h"
#include "trainer/fit/near_duplicate_index.h"
#include "trainer/fit/standardisation.h"

namespace semscene {

PhotoSet::PhotoSet(const Dataset& dataset, const Annotations* annotations,
                   const FitOptions& options)
    : annotations_(annotations), options_(options) {
  struct Facts {
    const LabelledPhoto* labelled;
    std::string hash;
    std::string outline;
    std::vector<float> visual;
    Objects objects;
    std::vector<float> occurrences;
  };
  const v1::Encoder spec = ClassicEncoderSpec();
  PhotoReader reader(spec.side(), options.threads, options.progress);
  PhotoEncoder encoder(spec, reader, {}, /*keep=*/false);
  const size_t concepts = annotations != nullptr ? annotations->vocabulary().concepts_size() : 0;
  const auto look = [&](size_t i, const SharedPhoto& photo, int) {
    Facts facts{&dataset.photos[i], photo->content_hash, Outline(photo->square),
                photo->features.embedding};
    if (annotations == nullptr) return facts;
    const ConceptMap mask = MaskOf(facts.labelled->path, *photo);
    facts.objects = ObjectsFromMask(mask, kMaskGrid.rows, kMaskGrid.cols, concepts);
    facts.occurrences = ConceptOccurrences(mask, concepts);
    return facts;
  };

  classic_ = {.layout = encoder.layout(), .concepts = concepts};
  labels_.classes = dataset.classes.size();
  std::set<std::string> hashes;
  size_t without_mask = 0;
  for (Facts& facts : encoder.Map("Reading photos", dataset.Paths(), look)) {
    // A copy among the test photos would have been seen in training.
    if (!hashes.insert(facts.hash).second) {
      notes_.push_back(facts.labelled->name + " is a duplicate, and is left out");
      continue;
    }
    paths_.push_back(facts.labelled->path);
    outlines_.push_back(std::move(facts.outline));
    labels_.group_of.push_back(labels_.size());
    labels_.class_of.push_back(facts.labelled->class_id);
    classic_.pooled.push_back(std::move(facts.visual));
    if (annotations == nullptr) continue;
    if (!annotations->Has(paths_.back())) ++without_mask;
    true_objects_.push_back(std::move(facts.objects));
    occurrences_.push_back(std::move(facts.occurrences));
  }
  if (without_mask > 0) {
    notes_.push_back(fmt::format(
        "{} photos have no annotation; the methods that need masks see no objects in them",
        without_mask));
  }
  if (annotations != nullptr) std::ranges::copy(annotations->Notes(), std::back_inserter(notes_));
  failures_ = reader.Failures();
}

ConceptMap PhotoSet::MaskOf(const std::filesystem::path& path, const EncodedPhoto& photo) const {
  return annotations_->Has(path)
             ? CropConceptMap(annotations_->MaskOf(path, photo.full_size), photo.region)
             : ConceptMap{1, 1, {kUnlabelled}};
}

const EncodedSet& PhotoSet::Encode(v1::Encoder spec) {
  PhotoReader reader(spec.side(), options_.threads, options_.progress);
  if (spec.kind() == v1::Encoder::FAST) FitInt8Ranges(spec, paths_, options_.seed, reader);
  PhotoEncoder encoder(spec, reader, {}, /*keep=*/false);
  encoded_ = {.layout = encoder.layout(),
              .pooled = Vectors(paths_.size()),
              .examples = std::vector<HeadExample>(annotations_ != nullptr ? paths_.size() : 0),
              .concepts = classic_.concepts};
  photos_.clear();
  const Pooler pooler(encoder.layout());
  const auto keep = [&](size_t i, const SharedPhoto& photo, int) {
    encoded_.pooled[i] = pooler.Pool(photo->features);
    if (annotations_ == nullptr) return SharedPhoto();
    encoded_.examples[i] = {&photo->features, HeadTargets(MaskOf(paths_[i], *photo),
                                                          encoded_.layout, encoded_.concepts)};
    return photo;
  };
  photos_ = encoder.Map("Encoding, " + EncoderName(spec.kind()), paths_, keep);
  if (photos_.size() < paths_.size()) throw InvalidInput("{}", reader.Failures().front());
  return encoded_;
}

void PhotoSet::GroupNearDuplicates() {
  constexpr float kMaxDistanceRatio = 0.25F;
  const v1::Standardisation standardisation = FitStandardisation(encoded_.layout, encoded_.pooled);
  std::vector<PackedVector> visuals;
  NearDuplicateIndex index(standardisation.mean_size(), labels_.size());
  for (size_t row = 0; row < labels_.size(); ++row) {
    visuals.push_back(Standardise(encoded_.pooled[row], standardisation));
    index.Add(visuals.back(), outlines_[row], labels_.class_of[row]);
  }
  std::vector<std::vector<uint32_t>> matches(labels_.size());
  ParallelFor(matches.size(), options_.threads, [&](size_t row, int) {
    matches[row] = index.FindDistinctMatches(index.Prepare(visuals[row], outlines_[row]), row,
                                             kMaxDistanceRatio);
  });

  // A group's id is its first row.
  std::vector<int>& groups = labels_.group_of;
  for (size_t row = 0; row < matches.size(); ++row) {
    for (const uint32_t match : matches[row]) {
      const auto [kept, merged] = std::minmax({groups[row], groups[match]});
      if (kept != merged) std::ranges::replace(groups, merged, kept);
    }
  }
  size_t copy_count = 0;
  std::string example;
  for (size_t row = 0; row < groups.size(); ++row) {
    if (std::cmp_equal(groups[row], row) || ++copy_count > 1) continue;
    example = Printable(paths_[row].string() + " and " + paths_[groups[row]].string());
  }
  if (copy_count > 0) {
    notes_.push_back(
        fmt::format("near-duplicates of other photos: {}, such as {}; each group "
                    "stays on one side of every split",
                    copy_count, example));
  }
}

}  // namespace semscene
