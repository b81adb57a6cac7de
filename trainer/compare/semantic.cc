#include "trainer/compare/semantic.h"

#include <optional>

#include "core/description/messages.h"
#include "core/description/visual.h"
#include "core/model/model.h"
#include "trainer/fit/standardisation.h"

namespace semscene {

std::vector<Description> DescribeForSplit(const EncodedSet& set, const Split& split) {
  const v1::Standardisation standardisation =
      FitStandardisation(set.layout, Select(set.pooled, split.train));
  std::optional<ConceptHead> head;
  if (!set.examples.empty()) {
    std::vector<const HeadExample*> examples;
    examples.reserve(split.train.size());
    for (const uint32_t row : split.train) examples.push_back(&set.examples[row]);
    head = FitHead(set.layout, set.concepts, examples, split.seed);
  }
  std::vector<Description> descriptions(set.pooled.size());
  for (size_t row = 0; row < descriptions.size(); ++row) {
    descriptions[row].visual = Standardise(set.pooled[row], standardisation);
    if (head) descriptions[row].objects = head->FindObjects(*set.examples[row].features);
  }
  return descriptions;
}

Vectors VisualVectors(const std::vector<Description>& descriptions) {
  Vectors vectors;
  vectors.reserve(descriptions.size());
  for (const Description& description : descriptions) vectors.push_back(Unpack(description.visual));
  return vectors;
}

Guesses GuessBySemanticKernel(const std::vector<Description>& descriptions, const Split& split,
                              const KernelChoice& choice) {
  const std::vector<Description> training = Select(descriptions, split.train);
  ModelFile file;
  for (const Description& description : training) Store(description, *file.model.add_images());
  FitClassifier(training, split.labels, choice, {.seed = split.seed}, file.model);
  const Model model(std::move(file));
  Guesses guesses;
  for (const uint32_t row : split.test) guesses.push_back(model.Predict(descriptions[row]).best);
  return guesses;
}

}  // namespace semscene
