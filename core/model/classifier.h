#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/description/describer.h"
#include "core/encoder/encoder.h"
#include "core/image/decode.h"
#include "core/model/model.h"
#include "semscene/v1/service.pb.h"

namespace semscene {

// A model with an encoder for each worker: the whole path from an image file to an answer.
//
//   auto classifier = Classifier::Load("outdoor.semscene", /*workers=*/1);
//   v1::ClassifyRequest request;
//   request.set_image(jpeg_bytes);
//   std::cout << classifier->Classify(request, /*worker=*/0).label();
//
// Calls may overlap if their `worker` numbers differ.
class Classifier {
 public:
  // Named after the file's stem. Any error names the file.
  static std::shared_ptr<Classifier> Load(const std::filesystem::path& path, int workers);

  // Runs each encoder once, so that the first photo is as quick as the rest.
  Classifier(std::string name, ModelFile file, int workers);

  // Without the encoder's weights, which the encoders now hold.
  const Model& model() const { return model_; }
  const v1::ModelInfo& info() const { return info_; }
  int workers() const { return encoders_.size(); }

  // `decoded` should come from DecodeImageContent() with the encoder's side. A `mask` of the whole
  // photo, if there is one, replaces the concept head. The description's map covers decoded.region.
  Description Describe(const DecodedImage& decoded, int worker, const ConceptMap* mask = nullptr);

  // Ignores request.model(). Throws an Error for bad input.
  v1::ClassifyResponse Classify(const v1::ClassifyRequest& request, int worker);

 private:
  // Its map covers the whole photo.
  Description DescriptionFor(const v1::ClassifyRequest& request, int worker);

  Encoders encoders_;
  Model model_;
  v1::ModelInfo info_;
  Describer describer_;
};

}  // namespace semscene
