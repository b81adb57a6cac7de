#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "core/model/model_file.h"
#include "trainer/data/vocabulary_file.h"

namespace semscene::cli {

std::filesystem::path ModelPath(const std::string& typed) {
  if (typed.empty() || (typed == "outdoor" && !std::filesystem::is_regular_file(typed))) {
    return BuiltInModelPath();
  }
  return typed;
}

void DataFlags::Declare(CLI::App& command) {
  command
      .add_option("folders", folders,
                  "Folders that hold a folder of photos for each class, or CSVs of path and label")
      ->type_name("DIR")
      ->required();
  command
      .add_option("--class-depth", class_depth,
                  "The directory level that names the classes (default: 1, if unambiguous)")
      ->type_name("N")
      ->check(CLI::Range(1, 32).description(""));
  CLI::Option* masks =
      command
          .add_option("--annotations", annotations,
                      "A folder of PNG masks, labelme JSON or LabelMe XML, or a COCO file")
          ->type_name("PATH");
  command
      .add_option("--vocabulary", vocabulary,
                  "A CSV that maps the annotations' labels, ids or colours to concepts")
      ->type_name("FILE")
      ->needs(masks);
  DeclareWorkers(command, workers);
}

Dataset DataFlags::LoadDataset(const v1::Model* model) const {
  DatasetOptions options{.class_depth = class_depth, .threads = workers};
  if (model != nullptr) options.known_classes.assign_range(model->classes());
  Dataset dataset = ReadDataset(folders, options);
  for (const std::string& note : dataset.notes) fmt::print(stderr, "note: {}\n", note);
  return dataset;
}

std::unique_ptr<Annotations> DataFlags::OpenAnnotations(
    std::span<const std::filesystem::path> photos, const v1::Vocabulary* otherwise) const {
  if (annotations.empty()) return nullptr;
  std::optional<v1::Vocabulary> chosen;
  if (!vocabulary.empty()) {
    chosen = ReadVocabulary(vocabulary);
  } else if (otherwise != nullptr) {
    chosen = *otherwise;
  }
  return std::make_unique<Annotations>(annotations, std::move(chosen), photos, workers);
}

void DeclareWorkers(CLI::App& command, int& workers) {
  command.add_option("--workers", workers, "Threads to use (default: one for each usable core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

WarningHandler MakeWarningPrinter(ProgressBar& bar) {
  return [&bar](const std::string& message) {
    bar.Clear();
    fmt::print(stderr, "warning: {}\n", Printable(message));
  };
}

int ReportFailures(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures) fmt::print(stderr, "error: {}\n", failure);
  return failures.empty() ? kSuccess : kSomeImagesFailed;
}

}  // namespace semscene::cli
