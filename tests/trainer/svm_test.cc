#include "trainer/fit/svm.h"

#include <libsvm/svm.h>

#include <random>

#include "core/description/messages.h"
#include "core/model/model.h"
#include "support/files.h"
#include "trainer/fit/budgeted_svms.h"
#include "trainer/fit/calibration.h"
#include "trainer/fit/classifier_fit.h"
#include "trainer/fit/hill_climb.h"

namespace semscene {
namespace {

// Overlapping clouds of visual vectors, with concepts and relations that hint at the class.
struct Clouds {
  Clouds(const std::vector<int>& sizes, uint32_t seed) {
    std::mt19937 random(seed);
    labels.classes = sizes.size();
    for (int id = 0; id < labels.classes; ++id) {
      for (int i = 0; i < sizes[id]; ++i) {
        std::vector<float> visual(24);
        for (float& value : visual) value = std::normal_distribution<float>()(random);
        visual[id] += 2.5F;
        const float sky = std::uniform_real_distribution(0.0F, 0.3F + 0.2F * id)(random);
        descriptions.push_back(
            {Pack(visual), {{sky, 1 - sky}, {Relation::Above(random() % 2, 1)}}});
        labels.group_of.push_back(labels.size());
        labels.class_of.push_back(id);
      }
    }
  }

  Model Fit(const FitOptions& options = {}) const {
    ModelFile file;
    for (const Description& description : descriptions)
      Store(description, *file.model.add_images());
    KernelChoice choice;
    choice.FixWeights(0.2F, 0.1F);
    FitClassifier(descriptions, labels, choice, options, file.model);
    return Model(std::move(file));
  }

  // The folds do not depend on the labels.
  FittedSvms FitBudgeted(const FitOptions& options) const {
    v1::Kernel kernel;
    kernel.set_visual_weight(1);
    kernel.set_sigma_squared(0.5F);
    const DescriptionDatabase database(descriptions, kernel);
    SvmProblem problem{descriptions, database, labels, kernel, /*cost=*/3};
    for (size_t row = 0; row < labels.size(); ++row) problem.fold_of.push_back(row % kFolds);
    return FitBudgetedSvms(problem, options);
  }

  std::vector<float> Accuracies(const Model& model) const {
    ScoreTable scores;
    for (const Description& photo : descriptions) scores.push_back(model.Predict(photo).scores);
    return ClassAccuracies(scores, labels);
  }

  std::vector<Description> descriptions;
  Labels labels;
};

std::vector<svm_node> LibsvmRow(const Model& model, const Description& photo, double number) {
  std::vector<svm_node> row{{0, number}};
  for (const Similarity& similarity :
       model.database().Compare(photo, model.database().all_rows())) {
    row.push_back({static_cast<int>(row.size()), KernelValue(similarity, model.data().kernel())});
  }
  row.push_back({-1, 0});
  return row;
}

TEST(SvmTest, OurScoresAreThoseOfSvmPredictValues) {
  const Clouds training({30, 30, 30}, 1);
  const Model model = training.Fit();
  std::vector<std::vector<svm_node>> rows;
  std::vector<svm_node*> samples;
  samples.reserve(training.descriptions.size());
  for (const Description& photo : training.descriptions) {
    samples.push_back(rows.emplace_back(LibsvmRow(model, photo, rows.size() + 1)).data());
  }
  for (int id = 0; id < 3; ++id) {
    std::vector<double> signs;
    signs.reserve(samples.size());
    for (const int own : training.labels.class_of) signs.push_back(own == id ? 1 : -1);
    const svm_problem problem{90, signs.data(), samples.data()};
    const svm_parameter parameters{.svm_type = C_SVC,
                                   .kernel_type = PRECOMPUTED,
                                   .cache_size = 10,
                                   .eps = 1e-3,
                                   .C = model.data().training().cost(),
                                   .shrinking = 1};
    svm_model* theirs = svm_train(&problem, &parameters);
    for (const Description& photo : Clouds({5, 5, 5}, 2).descriptions) {
      double value = 0;
      svm_predict_values(theirs, LibsvmRow(model, photo, 0).data(), &value);
      EXPECT_NEAR(model.Predict(photo).scores[id], value, 1e-4);
    }
    svm_free_and_destroy_model(&theirs);
  }
}

TEST(SvmTest, ASmallClassIsNotSwampedByALargeOne) {
  const Model model = Clouds({300, 12}, 1).Fit();
  EXPECT_THAT(Clouds({200, 200}, 2).Accuracies(model), testing::Each(testing::Gt(0.7)));
}

TEST(SvmTest, ABudgetOfSupportImagesCostsLittleAccuracy) {
  const Clouds training({300, 300, 100}, 1);
  const Model exact = training.Fit();
  const Model budgeted = training.Fit({.threads = 2, .max_support = 128});
  ASSERT_GT(exact.support().size(), 200);
  EXPECT_LE(budgeted.support().size(), 128);
  const Clouds test({500, 500, 500}, 2);
  EXPECT_THAT(test.Accuracies(budgeted),
              testing::Pointwise(testing::FloatNear(0.03), test.Accuracies(exact)));
  EXPECT_THAT(budgeted.data().training().accuracy(),
              testing::Pointwise(testing::FloatNear(0.05), exact.data().training().accuracy()));
  EXPECT_EQ(budgeted.data().SerializeAsString(),
            training.Fit({.threads = 1, .max_support = 128}).data().SerializeAsString());
}

TEST(BudgetedSvmTest, OutOfFoldScoresIgnoreHeldOutLabels) {
  Clouds training({100, 100}, 1);
  const ScoreTable expected = training.FitBudgeted({.max_support = 64}).out_of_fold;
  for (size_t row = 0; row < 200; row += kFolds) training.labels.class_of[row] ^= 1;
  const ScoreTable actual = training.FitBudgeted({.max_support = 64}).out_of_fold;
  for (size_t row = 0; row < 200; row += kFolds) EXPECT_EQ(actual[row], expected[row]) << row;
  EXPECT_NE(actual[1], expected[1]);
}

TEST(BudgetedSvmTest, ReportsNonConvergence) {
  const Clouds training({1500, 1500}, 1);
  EXPECT_TRUE(training.FitBudgeted({.max_support = 64}).converged);
  EXPECT_FALSE(training.FitBudgeted({.max_support = 64, .max_solver_rounds = 1}).converged);
}

TEST(BudgetedSvmTest, RunsFoldsUntilEveryClassHasEnoughScores) {
  const auto count_scores = [](const std::vector<int>& sizes) {
    return ListScoredRows(Clouds(sizes, 1).FitBudgeted({.max_support = 64}).out_of_fold).size();
  };
  EXPECT_EQ(count_scores({5000, 5000}), 4000);
  EXPECT_EQ(count_scores({9990, 10}), 10'000);
}

TEST(CalibrationTest, FindsTheTemperatureAtWhichConfidenceIsAccuracy) {
  // Scores 1 apart that are right three times in four: 1 / (1 + exp(-1 / T)) = 3/4.
  Labels labels{.classes = 2};
  ScoreTable scores;
  for (int i = 0; i < 4000; ++i) {
    labels.class_of.push_back(i % 2);
    scores.emplace_back(2).at(i / 2 % 4 == 0 ? 1 - i % 2 : i % 2) = 1;
  }
  EXPECT_NEAR(FitTemperature(scores, labels), 1 / std::log(3), 0.005);
  EXPECT_NEAR(LeastCrossEntropy(scores, labels), -0.75 * std::log(0.75) - 0.25 * std::log(0.25),
              0.001);
}

TEST(CalibrationTest, ConfidenceIsAccuracyEvenIfTheTruthIsAlwaysSecond) {
  // The top is right three times in four, and the third score never is.
  Labels labels{.classes = 3};
  ScoreTable scores;
  for (int i = 0; i < 6000; ++i) {
    const int own = i % 3;
    const bool right = i / 3 % 4 != 0;
    labels.class_of.push_back(own);
    std::vector<float>& row = scores.emplace_back(3);
    row[right ? own : (own + 1) % 3] = 2;
    row[right ? (own + 1) % 3 : own] = 1;
  }
  const double step = std::exp(-1 / FitTemperature(scores, labels));
  EXPECT_NEAR(1 / (1 + step + step * step), 0.75, 0.003);
}

TEST(LabelsTest, FoldsAreEvenAndKeepCopiesTogether) {
  Labels labels = Clouds({10, 20}, 1).labels;
  const std::vector<int> even = AssignFolds(labels, 5, 1);
  for (int fold = 0; fold < 5; ++fold) {
    EXPECT_EQ(std::count(even.begin(), even.begin() + 10, fold), 2);
  }
  std::fill_n(labels.group_of.begin() + 8, 6, 8);
  EXPECT_THAT(std::span<const int>(AssignFolds(labels, 5, 1)).subspan(8, 6),
              testing::Each(AssignFolds(labels, 5, 1)[8]));
}

TEST(LabelsTest, ABalancedSampleTakesAllOfASmallClass) {
  const Labels labels = Clouds({3, 50, 40}, 1).labels;
  EXPECT_THAT(labels.Subset(BalancedSample(labels, 23, 1)).ClassSizes(),
              testing::ElementsAre(3, 10, 10));
}

TEST(HillClimbTest, ReachesTheBottomOfABowl) {
  const auto bowl = [](const std::vector<float>& at) {
    return 1 + std::hypot(at[0] - 4, at[1] - 10);
  };
  EXPECT_THAT(HillClimb({{{1, 2, 3, 4, 5}, 0}, {{10, 20, 30}, 2}}, 1000, bowl),
              testing::ElementsAre(4, 10));
}

}  // namespace
}  // namespace semscene
