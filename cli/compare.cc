#include "trainer/compare/compare.h"

#include <CLI/CLI.hpp>

#include "base/file.h"
#include "cli/flags.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "report/comparison_html.h"
#include "report/comparison_text.h"
#include "report/json.h"
#include "trainer/weights/published.h"

namespace semscene::cli {
namespace {

struct CompareFlags {
  DataFlags data;
  CompareOptions options;
  bool accurate = false;
  std::string weights;
  std::vector<std::string> outputs;
};

int RunCompare(CompareFlags flags) {
  for (const std::string& output : flags.outputs) {
    CheckOutput(output, {".html", ".json"}, v1::Comparison());
  }
  const Dataset dataset = flags.data.LoadDataset(nullptr);
  const auto annotations = flags.data.OpenAnnotations(dataset.Paths(), nullptr);
  ProgressBar bar;
  CompareOptions& options = flags.options;
  options.fit.threads = flags.data.workers;
  options.fit.progress = bar.callback();
  const auto load_encoder = [&](v1::Encoder::Kind kind) {
    return PublishedEncoder(kind, flags.weights, options.fit.progress, MakeWarningPrinter(bar));
  };
  options.fast = load_encoder(v1::Encoder::FAST);
  if (flags.accurate) options.accurate = load_encoder(v1::Encoder::ACCURATE);
  const v1::Comparison comparison = semscene::Compare(dataset, annotations.get(), options);
  bar.Clear();

  fmt::print("{}", ComparisonText(comparison));
  for (const std::string& output : flags.outputs) {
    WriteFileAtomically(output, LowerCaseExtension(output) == ".html" ? ComparisonHtml(comparison)
                                                                      : ToJson(comparison));
  }
  for (const std::string& note : comparison.notes()) fmt::print(stderr, "note: {}\n", note);
  return ReportFailures({comparison.failures().begin(), comparison.failures().end()});
}

}  // namespace

Action Compare(CLI::App& command) {
  const auto flags = std::make_shared<CompareFlags>();
  flags->data.Declare(command);
  const auto count = [&](const char* name, int& value, const char* help, int least) {
    command.add_option(name, value, help)
        ->type_name("N")
        ->check(CLI::Range(least, 1000).description(""))
        ->capture_default_str();
  };
  count("--per-class", flags->options.per_class, "Training photos of each class", 2);
  count("--splits", flags->options.splits, "Random splits to average over", 1);
  command.add_option("--seed", flags->options.fit.seed, "Chooses the splits")
      ->type_name("N")
      ->capture_default_str();
  command.add_flag("--accurate", flags->accurate,
                   "Add a row for the accurate encoder, which is slower and an 88 MB download");
  command.add_option("--weights", flags->weights, "Read the encoders' weights from this folder")
      ->type_name("DIR");
  command
      .add_option("-o,--output", flags->outputs, "Also write an .html or .json file; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  return [flags] { return RunCompare(*flags); };
}

}  // namespace semscene::cli
