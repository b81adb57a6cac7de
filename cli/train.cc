#include "trainer/train.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "base/error.h"
#include "base/file.h"
#include "cli/flags.h"
#include "cli/progress_bar.h"
#include "core/encoder/classic.h"
#include "core/encoder/onnx.h"
#include "core/model/model_file.h"
#include "report/model_text.h"
#include "trainer/weights/published.h"

namespace semscene::cli {
namespace {

struct TrainFlags {
  DataFlags data;
  std::string output;
  std::string from;
  std::string encoder = "fast";
  OnnxOptions onnx;
  std::string weights;
  std::vector<std::filesystem::path> head_folders;
  std::string objects;
  std::vector<float> kernel_weights;
  bool unweighted_concepts = false;
  std::optional<size_t> max_support;
  FitOptions fit;
};

v1::Encoder ChosenEncoder(const TrainFlags& flags, const WarningHandler& warn) {
  if (LowerCaseExtension(flags.encoder) == ".onnx")
    return OnnxEncoderSpec(flags.encoder, flags.onnx);
  if (flags.onnx.side > 0 || !flags.onnx.pixel_mean.empty() ||
      !flags.onnx.pixel_deviation.empty()) {
    throw InvalidInput("--side, --pixel-mean and --pixel-std go with --encoder FILE.onnx");
  }
  if (flags.encoder == "classic") return ClassicEncoderSpec();
  if (flags.encoder != "fast" && flags.encoder != "accurate") {
    throw InvalidInput("--encoder takes fast, accurate, classic or a .onnx file, not \"{}\"",
                       flags.encoder);
  }
  return PublishedEncoder(flags.encoder == "fast" ? v1::Encoder::FAST : v1::Encoder::ACCURATE,
                          flags.weights, flags.fit.progress, warn);
}

KernelChoice ChosenKernel(const TrainFlags& flags) {
  const bool as_paper = flags.encoder == "classic" && flags.objects == "masks";
  KernelChoice choice = as_paper ? PapersKernel() : KernelChoice();
  choice.given.set_visual_by_distance(flags.encoder == "classic");
  choice.given.set_unweighted_concepts(flags.unweighted_concepts);
  if (const std::vector<float>& weights = flags.kernel_weights; !weights.empty()) {
    const float total = weights[0] + weights[1] + weights[2];
    if (!(std::isnormal(total) && std::ranges::min(weights) >= 0)) {
      throw InvalidInput("--kernel-weights takes three numbers, none negative and not all 0");
    }
    choice.FixWeights(weights[1] / total, weights[2] / total);
  }
  return choice;
}

Trained TrainAfresh(const TrainFlags& flags, const WarningHandler& warn) {
  const Dataset dataset = flags.data.LoadDataset(nullptr);
  TrainOptions options{.fit = flags.fit};
  options.fit.max_support = flags.max_support.value_or(flags.fit.max_support);
  std::vector<std::filesystem::path> photos = dataset.Paths();
  for (const std::filesystem::path& folder : flags.head_folders) {
    for (const std::filesystem::path& photo : ListPhotos(folder)) {
      options.head_photos.push_back(photo);
      photos.push_back(photo);
    }
  }
  const auto annotations = flags.data.OpenAnnotations(photos, nullptr);
  options.annotations = annotations.get();
  options.objects_from_masks = flags.objects == "masks";
  options.kernel = ChosenKernel(flags);
  options.encoder = ChosenEncoder(flags, warn);
  const v1::Model built_in = ReadModelFile(BuiltInModelPath()).model;
  options.lender = &built_in;
  Trained trained = semscene::Train(dataset, std::move(options));
  if (annotations) std::ranges::copy(annotations->Notes(), std::back_inserter(trained.notes));
  return trained;
}

Trained TrainFrom(const TrainFlags& flags) {
  v1::Model model = ReadModelFile(ModelPath(flags.from)).model;
  const Dataset dataset = flags.data.LoadDataset(&model);
  const auto annotations = flags.data.OpenAnnotations(dataset.Paths(), &model.vocabulary());
  FitOptions fit = flags.fit;
  fit.max_support = flags.max_support.value_or(std::max(model.training().max_support(), 64U));
  return TrainFurther(std::move(model), dataset, annotations.get(), fit);
}

int RunTrain(TrainFlags flags) {
  CheckReplaceableByModel(flags.output);
  ProgressBar bar;
  flags.fit.threads = flags.data.workers;
  flags.fit.progress = bar.callback();
  const Trained trained =
      flags.from.empty() ? TrainAfresh(flags, MakeWarningPrinter(bar)) : TrainFrom(flags);
  WriteModelFile(trained.model, flags.output);
  bar.Clear();
  for (const std::string& note : trained.notes) fmt::print(stderr, "note: {}\n", note);
  const int status = ReportFailures(trained.skipped);
  fmt::print("Wrote {}\n\n{}", flags.output, ClassesText(trained.model));
  return status;
}

// Those that say how a photo is described and compared, which --from keeps as they are.
void DeclareMethod(CLI::App& group, TrainFlags& flags) {
  group.add_option("--encoder", flags.encoder, "fast, accurate, classic, or your own network")
      ->type_name("NAME|FILE.onnx")
      ->capture_default_str();
  group.add_option("--weights", flags.weights, "Read the encoder's weights from this folder")
      ->type_name("DIR");
  group
      .add_option("--side", flags.onnx.side, "For an ONNX network of any input size (default: 224)")
      ->type_name("N")
      ->check(CLI::Range(16, 1024).description(""));
  const auto three = [&](const char* name, std::vector<float>& values, const char* help) {
    return group.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  three("--pixel-mean", flags.onnx.pixel_mean, "For an ONNX network (default: ImageNet's)")
      ->type_name("R,G,B");
  three("--pixel-std", flags.onnx.pixel_deviation, "For an ONNX network (default: ImageNet's)")
      ->type_name("R,G,B");
  group
      .add_option("--head-photos", flags.head_folders,
                  "A folder of more annotated photos, of no class, for finding concepts")
      ->type_name("DIR")
      ->allow_extra_args(false);
  group
      .add_option(
          "--objects", flags.objects,
          "With masks, as in the paper, the model needs a mask with every photo (default: head)")
      ->check(CLI::IsMember({"head", "masks"}));
  three("--kernel-weights", flags.kernel_weights,
        "Fixed weights, such as 1,1,1 (default: cross-validated, or the paper's with its method)")
      ->type_name("V,C,S")
      ->expected(3);
  group.add_flag("--unweighted-concepts", flags.unweighted_concepts,
                 "Compare which concepts are present, not their areas");
}

}  // namespace

Action Train(CLI::App& command) {
  const auto flags = std::make_shared<TrainFlags>();
  flags->data.Declare(command);
  command.add_option("-o,--output", flags->output, "The model file to write")
      ->type_name("FILE")
      ->required();
  command.add_option("--seed", flags->fit.seed, "The same photos and seed give the same file")
      ->type_name("N")
      ->capture_default_str();
  command
      .add_option("--max-support", flags->max_support,
                  "The most support images, which a photo's time grows with (default: 4096)")
      ->type_name("N")
      ->check(CLI::Range(64, 16384).description(""));
  CLI::Option* from =
      command.add_option("--from", flags->from, "Add the photos to this model, or to `outdoor`")
          ->type_name("FILE")
          ->excludes("--vocabulary");
  const size_t general = command.get_options().size();
  DeclareMethod(command, *flags);
  const std::vector<CLI::Option*> all = command.get_options();
  for (CLI::Option* option : std::span(all).subspan(general))
    option->group("Method")->excludes(from);
  for (const char* name : {"--head-photos", "--objects"}) {
    command.get_option(name)->needs("--annotations");
  }
  return [flags] { return RunTrain(*flags); };
}

}  // namespace semscene::cli
