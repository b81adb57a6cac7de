#include "trainer/compare/compare.h"

#include "base/parallel.h"
#include "trainer/compare/photo_set.h"
#include "trainer/compare/results.h"

namespace semscene {
namespace {

// Every photo's features are held at once, and SVMs are trained on all of a split.
constexpr size_t kMaxComparedPhotos = 10'000;
constexpr size_t kMaxPhotosInSplit = 4000;

using Results = google::protobuf::RepeatedPtrField<v1::MethodResult>;
using Descriptions = std::vector<Description>;

struct Method {
  Results* table;
  std::string_view name;
  std::function<Guesses(const Descriptions&, const Split&)> guess;
  bool needs_masks = false;
};

auto Semantic(KernelChoice choice) {
  return [choice = std::move(choice)](const Descriptions& descriptions, const Split& split) {
    return GuessBySemanticKernel(descriptions, split, choice);
  };
}

// A weight that is not fixed is cross-validated.
auto WithWeights(std::optional<float> concepts, std::optional<float> relations) {
  KernelChoice choice;
  choice.FixWeights(concepts.value_or(0), relations.value_or(0));
  choice.fit_concept_weight = !concepts;
  choice.fit_relation_weight = !relations;
  return Semantic(choice);
}

// On the last `length` elements of V, or on all of it if that is 0.
auto Linear(size_t length) {
  return [length](const Descriptions& descriptions, const Split& split) {
    Vectors vectors = VisualVectors(descriptions);
    for (std::vector<float>& vector : vectors) {
      if (length > 0) vector.erase(vector.begin(), vector.end() - length);
    }
    return GuessByLinearClassifier(vectors, split);
  };
}

std::vector<Method> PapersMethods(const PhotoSet& photos, Results* table) {
  const Method global{table, kGlobalVisual, [](const auto& descriptions, const Split& split) {
                        return GuessByRbfSvms(VisualVectors(descriptions), split);
                      }};
  if (photos.true_objects().empty()) return {global};
  const auto occurrence = [&](const Descriptions&, const Split& split) {
    return GuessByRbfSvms(photos.occurrences(), split);
  };
  const auto network = [&](const Descriptions&, const Split& split) {
    return GuessByBayesianNetwork(photos.true_objects(), split);
  };
  const auto papers = [&](Descriptions descriptions, const Split& split) {
    for (size_t i = 0; i < descriptions.size(); ++i) {
      descriptions[i].objects = photos.true_objects()[i];
    }
    return GuessBySemanticKernel(descriptions, split, PapersKernel());
  };
  return {global,
          {table, kConceptOccurrence, occurrence, true},
          {table, kBayesianNetwork, network, true},
          {table, kPapersMethod, papers, true}};
}

std::vector<Method> FastMethods(const FeatureLayout& layout, Results* table) {
  return {{table, "Linear classifier on embedding", Linear(layout.embedding)},
          {table, "Linear classifier on V", Linear(0)},
          {table, "Ours, fast", Semantic({})}};
}

std::vector<Method> PartMethods(Results* table) {
  return {{table, "V", WithWeights(0, 0)},
          {table, "C", WithWeights(1, 0)},
          {table, "S", WithWeights(0, 1)},
          {table, "V + C", WithWeights(std::nullopt, 0)},
          {table, "V + S", WithWeights(0, std::nullopt)}};
}

// Throws if a class has no test photo.
std::vector<Split> DrawSplits(const Dataset& dataset, const Labels& labels, int per_class,
                              const CompareOptions& options) {
  std::vector<Split> splits;
  for (int index = 0; index < options.splits; ++index) {
    splits.push_back(RandomSplit(labels, per_class, options.fit.seed * 1000 + index));
    const std::vector<int> test_sizes = labels.Subset(splits.back().test).ClassSizes();
    if (const auto empty = std::ranges::find(test_sizes, 0); empty != test_sizes.end()) {
      throw InvalidInput(
          "with --per-class {}, every other photo of the class \"{}\" is a near-duplicate of a "
          "training photo, which leaves none for testing; lower --per-class, or add different "
          "photos",
          per_class, dataset.classes[empty - test_sizes.begin()]);
    }
  }
  return splits;
}

// Runs each method on each split, and appends its result to its table.
void RunMethods(std::string_view stage, const std::vector<Method>& methods, const EncodedSet& set,
                int per_class, const Dataset& dataset, const Labels& labels,
                const CompareOptions& options) {
  const std::vector<Split> splits = DrawSplits(dataset, labels, per_class, options);
  std::vector<std::vector<Guesses>> guesses(methods.size(), std::vector<Guesses>(splits.size()));
  Stage steps(options.fit.progress, stage, splits.size() * methods.size());
  ParallelFor(splits.size(), options.fit.threads, [&](size_t s, int) {
    const Descriptions descriptions = DescribeForSplit(set, splits[s]);
    for (size_t m = 0; m < methods.size(); ++m) {
      guesses[m][s] = methods[m].guess(descriptions, splits[s]);
      steps.Step();
    }
  });
  for (size_t m = 0; m < methods.size(); ++m) {
    v1::MethodResult& result = *methods[m].table->Add();
    result.set_name(std::string(methods[m].name));
    result.set_needs_masks(methods[m].needs_masks);
    result.set_per_class(per_class);
    Summarise(splits, guesses[m], labels, dataset.classes, result);
  }
}

void CheckSizes(const Dataset& dataset, const Labels& labels, int per_class,
                const std::vector<std::string>& failures) {
  if (labels.classes < 2) throw InvalidInput("a comparison needs two or more class folders");
  const std::vector<int> sizes = labels.ClassSizes();
  const auto smallest = std::ranges::min_element(sizes);
  if (*smallest <= per_class) {
    const std::string& name = dataset.classes[smallest - sizes.begin()];
    throw InvalidInput(
        "the class \"{}\" has {} usable photos, which leaves none for testing{}; set --per-class "
        "below that",
        name, *smallest, DescribeClassFailures(dataset, name, failures));
  }
  if (labels.size() > kMaxComparedPhotos || sizes.size() * per_class > kMaxPhotosInSplit) {
    throw InvalidInput("a comparison is limited to {} photos, and {} for training in each split",
                       kMaxComparedPhotos, kMaxPhotosInSplit);
  }
}

}  // namespace

v1::Comparison Compare(const Dataset& dataset, const Annotations* annotations,
                       const CompareOptions& options) {
  Labels listed{.classes = static_cast<int>(dataset.classes.size())};
  for (const LabelledPhoto& photo : dataset.photos) listed.class_of.push_back(photo.class_id);
  CheckSizes(dataset, listed, options.per_class, {});
  PhotoSet photos(dataset, annotations, options.fit);
  CheckSizes(dataset, photos.labels(), options.per_class, photos.failures());
  const EncodedSet& fast = photos.Encode(options.fast);
  photos.GroupNearDuplicates();

  v1::Comparison comparison;
  comparison.mutable_classes()->Assign(dataset.classes.begin(), dataset.classes.end());
  comparison.set_photos(photos.labels().size());
  comparison.set_per_class(options.per_class);
  comparison.set_splits(options.splits);
  comparison.set_seed(options.fit.seed);
  comparison.mutable_failures()->Assign(photos.failures().begin(), photos.failures().end());
  comparison.mutable_notes()->Assign(photos.notes().begin(), photos.notes().end());
  const auto run = [&](std::string_view stage, const std::vector<Method>& methods,
                       const EncodedSet& set, int per_class) {
    RunMethods(stage, methods, set, per_class, dataset, photos.labels(), options);
  };

  Results* const main = comparison.mutable_methods();
  run("The paper's methods", PapersMethods(photos, main), photos.classic(), options.per_class);

  std::vector<Method> methods = FastMethods(fast.layout, main);
  if (annotations != nullptr) {
    std::ranges::copy(PartMethods(comparison.mutable_parts()), std::back_inserter(methods));
  }
  run("Ours, fast", methods, fast, options.per_class);
  if (annotations != nullptr) (*comparison.add_parts() = *main->rbegin()).set_name("V + C + S");
  for (const int few : {5, 10, 25}) {
    if (few >= options.per_class) break;
    run(fmt::format("{} photos a class", few),
        FastMethods(fast.layout, comparison.mutable_few_photos()), fast, few);
  }

  if (options.accurate) {
    run("Ours, accurate", {{main, "Ours, accurate", Semantic({})}},
        photos.Encode(*options.accurate), options.per_class);
  }
  return comparison;
}

}  // namespace semscene
