#include "trainer/train.h"

#include <malloc.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "core/description/describer.h"
#include "core/description/messages.h"
#include "trainer/describer_fit.h"
#include "trainer/fit/copies.h"
#include "trainer/fit/familiarity.h"

namespace semscene {
namespace {

constexpr size_t kLeastPhotosInClass = 3;
constexpr size_t kFewPhotosInClass = 5;

using Thumbnails = std::map<uint32_t, PackedVector>;

void CheckClassCount(const v1::Model& model) {
  if (model.classes_size() >= 2) return;
  throw InvalidInput(
      "found only the class \"{}\"; training needs two or more classes, each a folder or a label "
      "in a CSV",
      model.classes(0));
}

// Adds the dataset's classes that the model lacks, and gives the model's number for each photo's.
Labels AddClasses(const Dataset& dataset, v1::Model& model) {
  std::vector<int> ids;
  for (const std::string& name : dataset.classes) {
    const auto& classes = model.classes();
    auto found = FindName(classes, name);
    // "Coast" for the model's "coast" is no new class, unless the dataset has both.
    if (found != classes.end() && *found != name &&
        std::ranges::count(dataset.classes, *found) > 0) {
      found = classes.end();
    }
    ids.push_back(found - classes.begin());
    if (found == classes.end()) model.add_classes(name);
  }
  CheckClassCount(model);
  const size_t photos = dataset.photos.size() + model.images_size();
  if (photos > kMaxTrainingPhotos || std::cmp_greater(model.classes_size(), kMaxClasses)) {
    throw InvalidInput("found {} photos in {} classes; the limits are {} and {}", photos,
                       model.classes_size(), kMaxTrainingPhotos, kMaxClasses);
  }
  Labels labels{.classes = model.classes_size()};
  for (const LabelledPhoto& photo : dataset.photos) labels.class_of.push_back(ids[photo.class_id]);
  return labels;
}

struct DescribedImage {
  v1::TrainingImage image;
  PackedVector thumbnail;  // Empty unless the image is in the thumbnail sample.
};

std::vector<DescribedImage> DescribeImages(const Dataset& dataset, const Labels& labels,
                                           const Annotations* annotations, uint64_t seed,
                                           PhotoEncoder& photos, const v1::Model& model) {
  const std::vector<uint32_t> with_thumbnail =
      BalancedSample(labels, GetThumbnailSampleSize(labels.classes), seed);
  const Describer describer(photos.layout(), model);
  const auto describe = [&](size_t i, const SharedPhoto& photo, int worker) {
    const LabelledPhoto& labelled = dataset.photos[i];
    std::optional<ConceptMap> mask;
    if (model.objects_from_masks() && annotations != nullptr && annotations->Has(labelled.path)) {
      mask = CropConceptMap(annotations->MaskOf(labelled.path, photo->full_size), photo->region);
    }
    v1::TrainingImage image;
    image.set_name(labelled.name);
    image.set_class_id(labels.class_of[i]);
    image.set_content_hash(photo->content_hash);
    image.set_outline(Outline(photo->square));
    Description description = describer.Describe(photo->features, mask ? &*mask : nullptr);
    description.is_blank = photo->is_blank;
    Store(description, image);
    return DescribedImage{std::move(image),
                          std::ranges::binary_search(with_thumbnail, i)
                              ? ThumbnailEmbedding(photo->square, photos.encoder(worker))
                              : PackedVector()};
  };
  return photos.Map("Describing photos", dataset.Paths(), describe);
}

// Removes each of the model's images that `new_images` has in other classes only.
void RemoveRelabeledImages(std::span<const DescribedImage> new_images, Trained& trained) {
  v1::Model& model = trained.model;
  std::map<std::string_view, std::set<int>> new_class_ids;  // By content hash.
  for (const auto& [image, thumbnail] : new_images) {
    new_class_ids[image.content_hash()].insert(image.class_id());
  }
  std::map<std::pair<int, int>, size_t> counts;  // By old and new class id.
  google::protobuf::RepeatedPtrField<v1::TrainingImage> kept;
  for (v1::TrainingImage& image : *model.mutable_images()) {
    const auto class_ids = new_class_ids.find(image.content_hash());
    if (class_ids == new_class_ids.end() || class_ids->second.contains(image.class_id())) {
      kept.Add(std::move(image));
    } else {
      ++counts[{image.class_id(), *class_ids->second.begin()}];
    }
  }
  model.mutable_images()->Swap(&kept);
  for (const auto& [ids, count] : counts) {
    trained.notes.push_back(fmt::format(R"(relabeled {} of the model's photos from "{}" to "{}")",
                                        count, model.classes(ids.first),
                                        model.classes(ids.second)));
  }
}

// Removes the classes that relabeling has emptied. Those in `dataset_labels` stay, so that a class
// with no readable photo is reported.
void RemoveEmptiedClasses(const Labels& dataset_labels, Trained& trained) {
  v1::Model& model = trained.model;
  std::vector<int> sizes = dataset_labels.ClassSizes();
  for (const v1::TrainingImage& image : model.images()) ++sizes[image.class_id()];
  std::vector<int> new_ids;
  google::protobuf::RepeatedPtrField<std::string> kept;
  for (const auto [size, name] : std::views::zip(sizes, *model.mutable_classes())) {
    new_ids.push_back(kept.size());
    if (size > 0) {
      kept.Add(std::move(name));
    } else {
      trained.notes.push_back(fmt::format(R"(removed the class "{}", which is now empty)", name));
    }
  }
  model.mutable_classes()->Swap(&kept);
  for (v1::TrainingImage& image : *model.mutable_images()) {
    image.set_class_id(new_ids[image.class_id()]);
  }
  CheckClassCount(model);
}

// Appends `new_images` to the model, except those that it already holds.
Thumbnails AddImages(std::vector<DescribedImage> new_images, Trained& trained) {
  v1::Model& model = trained.model;
  std::set<std::pair<std::string, int>> held;
  for (const auto& image : model.images()) held.emplace(image.content_hash(), image.class_id());
  size_t already_held = 0;
  Thumbnails thumbnails;
  for (auto& [image, thumbnail] : new_images) {
    if (held.contains({image.content_hash(), image.class_id()})) {
      ++already_held;
      continue;
    }
    if (!thumbnail.values.empty()) thumbnails[model.images_size()] = std::move(thumbnail);
    *model.add_images() = std::move(image);
  }
  if (already_held > 0) {
    trained.notes.push_back(
        fmt::format("{} of the photos were in the model already, and are not added", already_held));
  }
  return thumbnails;
}

void CheckClassSizes(const Dataset& dataset, Trained& trained) {
  const v1::Model& model = trained.model;
  std::vector<std::map<std::string_view, std::string>> names_by_hash(model.classes_size());
  for (const auto& image : model.images()) {
    names_by_hash[image.class_id()].emplace(image.content_hash(), image.name());
  }
  for (int id = 0; id < model.classes_size(); ++id) {
    const auto& photos = names_by_hash[id];
    if (photos.size() >= kFewPhotosInClass) continue;
    trained.notes.push_back(
        fmt::format("the class \"{}\" has only {} photos: expect it to be missed often, whatever "
                    "its cross-validated accuracy",
                    model.classes(id), photos.size()));
    if (photos.size() >= kLeastPhotosInClass) continue;
    const std::string clue = (photos.empty() ? "" : "; it has " + photos.begin()->second) +
                             DescribeClassFailures(dataset, model.classes(id), trained.skipped);
    throw InvalidInput(
        "the class \"{}\" has fewer than {} different photos that can be read{}; add more, mend "
        "its name, or leave it out",
        model.classes(id), kLeastPhotosInClass, clue);
  }
}

// Of the rows from `first_row` on. Those that are in two classes come first.
void NoteCopies(const Labels& labels, int first_row, Trained& trained) {
  constexpr size_t kMostListed = 100;
  size_t copies = 0;
  for (const bool same_class : {false, true}) {
    for (int row = first_row; row < trained.model.images_size(); ++row) {
      const v1::TrainingImage& copy = trained.model.images(row);
      const v1::TrainingImage& first = trained.model.images(labels.group_of[row]);
      if (&copy == &first || same_class != (copy.class_id() == first.class_id())) continue;
      if (++copies > kMostListed) continue;
      trained.notes.push_back(fmt::format(
          "{} {} {}{}", copy.name(),
          copy.content_hash() == first.content_hash() ? "is a duplicate of" : "looks the same as",
          first.name(), same_class ? "" : ", which is in another class"));
    }
  }
  if (copies > kMostListed) {
    trained.notes.push_back(
        fmt::format("{} more photos are copies of others", copies - kMostListed));
  }
}

// `prepare` is given the encoded photos before any is described.
Trained AddAndFit(v1::Model start, const Dataset& dataset, const Labels& new_labels,
                  const Annotations* annotations, const KernelChoice& kernel,
                  const FitOptions& options, PhotoReader& reader,
                  const std::function<void(PhotoEncoder&, v1::Model&)>& prepare) {
  Trained trained{std::move(start)};
  v1::Model& model = trained.model;
  std::vector<DescribedImage> new_images;
  {
    PhotoEncoder photos(model.encoder(), reader, options.progress, /*keep=*/prepare != nullptr);
    if (prepare) prepare(photos, model);
    if (!model.has_head() && kernel.given.concept_weight() + kernel.given.relation_weight() > 0) {
      throw InvalidInput(
          "this encoder finds no objects by itself, so C and S can have no weight; give "
          "--annotations, or leave out --kernel-weights");
    }
    photos.StopCaching();
    new_images = DescribeImages(dataset, new_labels, annotations, options.seed, photos, model);
  }
  RemoveRelabeledImages(new_images, trained);
  const int old_images = model.images_size();
  const Thumbnails thumbnails = AddImages(std::move(new_images), trained);
  RemoveEmptiedClasses(new_labels, trained);
  malloc_trim(0);  // The features' memory is needed for the SVMs.
  trained.skipped = reader.Failures();
  CheckClassSizes(dataset, trained);

  std::vector<Description> descriptions;
  for (const auto& image : model.images()) descriptions.push_back(StoredDescription(image));
  const Stage stage(options.progress, "Looking for duplicates", 0);
  const Labels labels = GroupCopies(model, descriptions, options.threads);
  NoteCopies(labels, old_images, trained);
  if (!FitClassifier(descriptions, labels, kernel, options, model)) {
    trained.notes.push_back(
        fmt::format("the SVM solver did not converge in {} rounds, so the model is approximate and "
                    "its cross-validated accuracy may be "
                    "inexact; check it with `semscene evaluate` on other photos",
                    options.max_solver_rounds));
  }
  FitFamiliarity(descriptions, labels, thumbnails, options, model);
  return trained;
}

}  // namespace

Trained Train(const Dataset& dataset, TrainOptions options) {
  v1::Model model;
  const Labels labels = AddClasses(dataset, model);
  const Paths paths = dataset.Paths();
  PhotoReader reader(options.encoder.side(), options.fit.threads, options.fit.progress);
  v1::Encoder& encoder = *model.mutable_encoder() = std::move(options.encoder);
  if (encoder.kind() == v1::Encoder::FAST) {
    if (paths.size() < kRangePhotos && options.lender != nullptr) {
      *encoder.mutable_ranges() = options.lender->encoder().ranges();
    } else {
      FitInt8Ranges(encoder, paths, options.fit.seed, reader);
    }
  }
  model.set_objects_from_masks(options.objects_from_masks && options.annotations != nullptr);
  return AddAndFit(
      std::move(model), dataset, labels, options.annotations, options.kernel, options.fit, reader,
      [&](PhotoEncoder& photos, v1::Model& to) { FitDescriber(paths, options, photos, to); });
}

Trained TrainFurther(v1::Model model, const Dataset& dataset, const Annotations* annotations,
                     const FitOptions& options) {
  if (model.objects_from_masks() != (annotations != nullptr)) {
    throw InvalidInput("{}", annotations == nullptr
                                 ? "this model describes photos by their masks; give --annotations"
                                 : "--from keeps the model's concept head, so it has no use for "
                                   "--annotations; train afresh to fit another");
  }
  const Labels labels = AddClasses(dataset, model);
  KernelChoice kernel{model.kernel()};
  kernel.fit_concept_weight = kernel.fit_relation_weight = !model.training().fixed_weights();
  PhotoReader reader(model.encoder().side(), options.threads, options.progress);
  return AddAndFit(std::move(model), dataset, labels, annotations, kernel, options, reader, {});
}

}  // namespace semscene
