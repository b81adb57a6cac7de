#include "core/model/classifier.h"

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "core/description/mask.h"
#include "core/description/messages.h"
#include "core/model/explanation.h"

namespace semscene {
namespace {

int ValidateWorkerCount(int worker_count) {
  if (worker_count < 1) throw InvalidInput("workers must be at least 1, got {}", worker_count);
  return worker_count;
}

ModelFile WithoutWeights(ModelFile file) {
  // Clearing the field would keep its memory.
  auto* weights = file.model.mutable_encoder()->mutable_weights();
  weights->DeleteSubrange(0, weights->size());
  std::string().swap(*file.model.mutable_encoder()->mutable_onnx());
  return file;
}

}  // namespace

std::shared_ptr<Classifier> Classifier::Load(const std::filesystem::path& path, int workers) {
  ModelFile file = ReadModelFile(path);
  return Concerning(path.string(), [&] {
    return std::make_shared<Classifier>(Printable(path.stem().string()), std::move(file), workers);
  });
}

Classifier::Classifier(std::string name, ModelFile file, int workers)
    : encoders_(MakeEncoders(file.model.encoder(), ValidateWorkerCount(workers))),
      model_(WithoutWeights(std::move(file))),
      describer_(encoders_.front()->layout(), model_.data()) {
  info_.set_name(std::move(name));
  info_.set_version(model_.version());
  *info_.mutable_classes() = model_.data().classes();
  *info_.mutable_concepts() = model_.data().vocabulary().concepts();
  info_.set_encoder(EncoderName(model_.data().encoder().kind()));

  const Image grey{{1, 1}, {128, 128, 128}};
  for (const auto& encoder : encoders_) model_.Predict(describer_.Describe(encoder->Encode(grey)));
}

Description Classifier::Describe(const DecodedImage& decoded, int worker, const ConceptMap* mask) {
  // The head's guesses are so unlike true masks that such a model would answer badly, yet surely.
  if (mask == nullptr && model_.data().objects_from_masks()) {
    throw InvalidInput(
        "this model was trained with --objects masks, so it needs a mask with each photo; for "
        "photos alone, train it without that flag");
  }
  const ConceptMap content_mask =
      mask != nullptr ? CropConceptMap(*mask, decoded.region) : ConceptMap();
  Description description =
      describer_.Describe(encoders_.at(worker)->EncodeTiles(decoded.image, decoded.tile_count),
                          mask != nullptr ? &content_mask : nullptr);
  description.is_blank = decoded.is_blank;
  return description;
}

Description Classifier::DescriptionFor(const v1::ClassifyRequest& request, int worker) {
  const v1::Vocabulary& vocabulary = model_.data().vocabulary();
  if (request.has_description()) {
    if (!request.mask().empty()) throw InvalidInput("a mask goes with an image, not a description");
    if (const std::string& version = request.description().model_version();
        !version.empty() && version != info_.version()) {
      throw InvalidInput(
          "the description is from version {} of a model, and this is {}; send the photo again",
          Printable(version.substr(0, 100)), info_.version());
    }
    const int length = model_.data().standardisation().mean_size();
    if (request.description().visual_size() != length) {
      throw InvalidInput("the description's visual vector has {} elements; this model's have {}",
                         request.description().visual_size(), length);
    }
    return FromMessage(request.description(), vocabulary);
  }
  if (!request.has_image()) throw InvalidInput("the request holds no image");
  if (request.image().size() > kMaxImageBytes) {
    throw InvalidInput("the file is larger than the limit of {} MB", kMaxImageBytes >> 20);
  }
  const DecodedImage decoded = DecodeImageContent(request.image(), model_.data().encoder().side());
  std::optional<ConceptMap> mask;
  if (!request.mask().empty()) {
    if (vocabulary.concepts().empty()) {
      throw InvalidInput("this model has no concepts, so it can make no use of a mask");
    }
    mask = Concerning("mask", [&] {
      return DecodeMask(request.mask(), vocabulary, decoded.full_size, decoded.orientation);
    });
  }
  Description description = Describe(decoded, worker, mask ? &*mask : nullptr);
  description.objects.map = PadConceptMap(description.objects.map, decoded.region);
  return description;
}

v1::ClassifyResponse Classifier::Classify(const v1::ClassifyRequest& request, int worker) {
  const Description description = DescriptionFor(request, worker);
  const Prediction prediction = model_.Predict(description);

  v1::ClassifyResponse response;
  response.set_id(request.id());
  response.set_model(info_.name());
  response.set_model_version(info_.version());
  response.set_label(prediction.familiar ? info_.classes(prediction.best)
                                         : std::string(kNoneLabel));
  response.set_confidence(prediction.probabilities[prediction.best]);
  for (int i = 0; i < info_.classes_size(); ++i) {
    v1::ClassScore& score = *response.add_classes();
    score.set_name(info_.classes(i));
    score.set_score(prediction.scores[i]);
    score.set_probability(prediction.probabilities[i]);
  }
  const v1::Vocabulary& vocabulary = model_.data().vocabulary();
  if (request.details().description()) {
    *response.mutable_description() = ToMessage(description, vocabulary);
    response.mutable_description()->set_model_version(info_.version());
  }
  if (request.details().concept_map() || request.details().explanation()) {
    *response.mutable_concept_map() = ToMessage(description.objects.map, vocabulary);
  }
  if (request.details().explanation()) {
    *response.mutable_explanation() = Explain(model_, description, prediction);
  }
  return response;
}

}  // namespace semscene
