#include "trainer/describer_fit.h"

#include "core/description/describer.h"
#include "trainer/fit/head.h"
#include "trainer/fit/random.h"
#include "trainer/fit/standardisation.h"

namespace semscene {
namespace {

constexpr size_t kStandardisationPhotos = 2000;

using MaskSource =
    std::function<ConceptMap(const std::filesystem::path&, const EncodedPhoto&, int)>;

void FitHeadOn(const Paths& candidates, const MaskSource& mask_of, const FitOptions& options,
               PhotoEncoder& photos, v1::Model& model) {
  const FeatureLayout& layout = photos.layout();
  const size_t concepts = model.vocabulary().concepts_size();
  const size_t target_bytes = layout.maps.front().cells() * concepts * sizeof(float);
  const Paths paths =
      Sample(candidates, std::min(photos.capacity(), PhotoEncoder::kMemoryBytes / target_bytes),
             options.seed);
  const auto examples =
      photos.Map("Labelling pixels", paths, [&](size_t i, const SharedPhoto& photo, int worker) {
        const ConceptMap mask = mask_of(paths[i], *photo, worker);
        return std::pair(photo, HeadExample{&photo->features, HeadTargets(mask, layout, concepts)});
      });
  std::vector<const HeadExample*> pointers;
  pointers.reserve(examples.size());
  for (const auto& [photo, example] : examples) pointers.push_back(&example);
  *model.mutable_head() =
      FitHead(layout, concepts, pointers, options.seed, options.progress).Save();
}

void FitHeadOnAnnotations(Paths paths, const TrainOptions& options, PhotoEncoder& photos,
                          v1::Model& model) {
  const Annotations& annotations = *options.annotations;
  if (photos.layout().maps.empty()) {
    throw InvalidInput(
        "annotations need a network that gives a map, shaped [1,channels,rows,cols]; this one "
        "gives only a vector");
  }
  *model.mutable_vocabulary() = annotations.vocabulary();
  paths.insert(paths.end(), options.head_photos.begin(), options.head_photos.end());
  std::erase_if(paths, [&](const auto& path) { return !annotations.Has(path); });
  FitHeadOn(
      paths,
      [&](const auto& path, const EncodedPhoto& photo, int) {
        return CropConceptMap(annotations.MaskOf(path, photo.full_size), photo.region);
      },
      options.fit, photos, model);
}

void BorrowHead(const Paths& paths, const TrainOptions& options, PhotoEncoder& photos,
                v1::Model& model) {
  const v1::Model& lender = *options.lender;
  *model.mutable_vocabulary() = lender.vocabulary();
  if (model.encoder().kind() == lender.encoder().kind()) {
    *model.mutable_head() = lender.head();
    return;
  }
  const Encoders encoders = MakeEncoders(lender.encoder(), options.fit.threads);
  const Describer describer(encoders.front()->layout(), lender);
  FitHeadOn(
      paths,
      [&](const auto&, const EncodedPhoto& photo, int worker) {
        return describer.Describe(encoders[worker]->Encode(photo.square)).objects.map;
      },
      options.fit, photos, model);
}

}  // namespace

void FitDescriber(const Paths& paths, const TrainOptions& options, PhotoEncoder& photos,
                  v1::Model& model) {
  if (options.annotations != nullptr) {
    FitHeadOnAnnotations(paths, options, photos, model);
  } else if (options.lender != nullptr && !photos.layout().visual_maps().empty()) {
    BorrowHead(paths, options, photos, model);
  }
  const Pooler pooler(photos.layout());
  *model.mutable_standardisation() = FitStandardisation(
      photos.layout(),
      photos.Map(
          "Standardising", Sample(paths, kStandardisationPhotos, options.fit.seed),
          [&](size_t, const SharedPhoto& photo, int) { return pooler.Pool(photo->features); }));
}

}  // namespace semscene
