// Takes the downloaded weights out of a model, so that only what we fitted is committed, and puts
// them back during the build.

#include <cstdio>
#include <exception>
#include <string_view>

#include "core/model/model_file.h"
#include "trainer/weights/published.h"

int main(int argc, char** argv) try {
  const std::string_view action = argc == 4 ? argv[1] : "";
  if (action != "add" && action != "remove") {
    std::fputs("usage: semscene-weights add|remove FROM TO\n", stderr);
    return 2;
  }
  semscene::v1::Model model = semscene::ReadModelFile(argv[2]).model;
  semscene::v1::Encoder& encoder = *model.mutable_encoder();
  encoder.clear_weights();
  if (action == "add")
    *encoder.mutable_weights() = semscene::PublishedEncoder(encoder.kind()).weights();
  semscene::WriteModelFile(model, argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
