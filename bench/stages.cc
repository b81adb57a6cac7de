// Times each stage of classifying one photo, with no server around it.
//
// usage: semscene-stages PHOTO [MODEL] [Google Benchmark's flags]

#include <benchmark/benchmark.h>

#include <cstdio>

#include "base/cores.h"
#include "base/file.h"
#include "core/image/decode.h"
#include "core/model/classifier.h"
#include "core/model/explanation.h"

namespace semscene {
namespace {

void TimeStages(const std::filesystem::path& photo, const std::filesystem::path& model_file) {
  const int cores = UsableCores();
  const auto classifier = Classifier::Load(model_file, cores);
  const v1::Model model = ReadModelFile(model_file).model;
  const auto encoders = MakeEncoders(model.encoder(), cores);
  const Describer describer(encoders[0]->layout(), model);

  v1::ClassifyRequest request;
  request.set_image(ReadFile(photo));
  const auto decode = [&] {
    return DecodeImageContent(request.image(), model.encoder().side()).image;
  };
  const Image image = decode();
  const Features features = encoders[0]->Encode(image);
  const Description description = describer.Describe(features);
  const Prediction prediction = classifier->model().Predict(description);

  const auto stage = [](const char* name, const auto& work) {
    return benchmark::RegisterBenchmark(name,
                                        [work](benchmark::State& state) {
                                          for (auto _ : state)
                                            benchmark::DoNotOptimize(work(state.thread_index()));
                                        })
        ->Unit(benchmark::kMillisecond);
  };
  stage("decode", [&](int) { return decode(); });
  stage("encoder", [&](int) { return &encoders[0]->Encode(image); });
  stage("describe", [&](int) { return describer.Describe(features); });
  stage("score", [&](int) { return classifier->model().Predict(description); });
  stage("explain", [&](int) { return Explain(classifier->model(), description, prediction); });
  // Cores that share a cache, or are two threads of one, slow each other down: time both ways.
  stage("floor", [&](int worker) { return &encoders[worker]->Encode(decode()); })
      ->Threads(1)
      ->Threads(cores);
  stage("whole", [&](int worker) { return classifier->Classify(request, worker); })
      ->Threads(1)
      ->Threads(cores);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace semscene

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) throw std::invalid_argument("usage: semscene-stages PHOTO [MODEL] [FLAGS]");
  semscene::TimeStages(argv[1], argc > 2 ? argv[2] : semscene::BuiltInModelPath());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
