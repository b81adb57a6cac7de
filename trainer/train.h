#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "semscene/v1/model.pb.h"
#include "trainer/data/annotations.h"
#include "trainer/data/dataset.h"
#include "trainer/fit/classifier_fit.h"

namespace semscene {

inline constexpr size_t kMaxTrainingPhotos = 200'000;
inline constexpr size_t kMaxClasses = 1000;

struct TrainOptions {
  // The `fast` encoder in f32: training measures its int8 ranges.
  v1::Encoder encoder;
  // To fit a concept head on.
  const Annotations* annotations = nullptr;
  // Annotated photos of no class: more pixels for the head.
  std::vector<std::filesystem::path> head_photos;
  // Describe the annotated photos by their masks, as the paper does, and not by the head.
  bool objects_from_masks = false;
  // A model with the `fast` encoder. Without annotations, it lends its head, or for another network
  // labels the pixels to fit one on. It lends its int8 ranges to a set too small to measure them
  // on.
  const v1::Model* lender = nullptr;
  KernelChoice kernel;
  FitOptions fit;
};

struct Trained {
  v1::Model model;
  std::vector<std::string> skipped;  // "path: cause" for each unreadable photo.
  std::vector<std::string> notes;    // Duplicates, relabeled photos and small classes.
};

// The same photos, options and seed give the same model, on any number of threads.
Trained Train(const Dataset& dataset, TrainOptions options);

// Adds photos, and perhaps classes, to `model`, and fits its kernel and SVMs again. Its encoder,
// head and standardisation stay. A file that the model has in another class is relabeled, and a
// class that this empties is removed. `annotations` are for a model whose objects came from masks.
Trained TrainFurther(v1::Model model, const Dataset& dataset, const Annotations* annotations,
                     const FitOptions& options);

}  // namespace semscene
