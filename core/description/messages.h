// Descriptions as the API carries them and as a model file stores them.
#pragma once

#include "core/description/description.h"
#include "semscene/v1/description.pb.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

v1::Description ToMessage(const Description& description, const v1::Vocabulary& vocabulary);

// A caller's description, which may lack the embedding. Throws, naming the cause, if it has a
// concept that the vocabulary lacks or a number that makes no sense.
Description FromMessage(const v1::Description& message, const v1::Vocabulary& vocabulary);

v1::ConceptMap ToMessage(const ConceptMap& map, const v1::Vocabulary& vocabulary);

void Store(const Description& description, v1::TrainingImage& image);

Description StoredDescription(const v1::TrainingImage& image);

}  // namespace semscene
