#include "trainer/evaluate.h"

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "core/model/model_file.h"
#include "report/evaluation_html.h"
#include "report/evaluation_text.h"
#include "report/json.h"

namespace semscene::cli {
namespace {

struct EvaluateFlags {
  DataFlags data;
  std::string model;
  std::string output;
  bool include_training_images = false;
};

int RunEvaluate(const EvaluateFlags& flags) {
  if (!flags.output.empty()) CheckOutput(flags.output, {".html", ".json"}, v1::Evaluation());
  const std::filesystem::path model_path = ModelPath(flags.model);
  ModelFile file = ReadModelFile(model_path);
  const Dataset dataset = flags.data.LoadDataset(&file.model);
  const auto annotations = flags.data.OpenAnnotations(dataset.Paths(), &file.model.vocabulary());
  // The classifier consumes the training images' vectors, so the index comes first.
  const TrainingImageIndex training_images(file.model);
  Classifier classifier = Concerning(model_path.string(), [&] {
    return Classifier(Printable(model_path.stem().string()), std::move(file), flags.data.workers);
  });
  const v1::Evaluation evaluation =
      semscene::Evaluate(classifier, training_images, dataset,
                         {.annotations = annotations.get(),
                          .include_training_images = flags.include_training_images,
                          .progress = ProgressBar().callback()});

  if (annotations) {
    for (const std::string& note : annotations->Notes()) fmt::print(stderr, "note: {}\n", note);
  }
  fmt::print("{}", EvaluationText(evaluation));
  const std::string extension = LowerCaseExtension(flags.output);
  if (extension == ".json") WriteFileAtomically(flags.output, ToJson(evaluation));
  if (extension == ".html") {
    WriteFileAtomically(flags.output, EvaluationHtml(evaluation, dataset.Paths(),
                                                     flags.data.workers, ProgressBar().callback()));
  }
  return ReportFailures({evaluation.failures().begin(), evaluation.failures().end()});
}

}  // namespace

Action Evaluate(CLI::App& command) {
  const auto flags = std::make_shared<EvaluateFlags>();
  flags->data.Declare(command);
  command.add_option("--model", flags->model, "A model file (default: the built-in outdoor model)")
      ->type_name("FILE");
  command.add_option("-o,--output", flags->output, "Also write an .html page or a .json file")
      ->type_name("FILE");
  command.add_flag("--include-training-images", flags->include_training_images,
                   "Also evaluate the photos that the model was trained on");
  return [flags] { return RunEvaluate(*flags); };
}

}  // namespace semscene::cli
