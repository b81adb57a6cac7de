// usage: embedded MODEL PHOTO

#include <iostream>

#include "base/file.h"
#include "core/model/classifier.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto classifier = semscene::Classifier::Load(argv[1], /*workers=*/1);
  semscene::v1::ClassifyRequest request;
  request.set_image(semscene::ReadFile(argv[2]));
  const semscene::v1::ClassifyResponse response = classifier->Classify(request, /*worker=*/0);
  std::cout << fmt::format("{},{:.4f}\n", response.label(), response.confidence());
}
