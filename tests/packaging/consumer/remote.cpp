// usage: remote HOST:PORT PHOTO

#include <iostream>

#include "base/file.h"
#include "client/client.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const semscene::Client client(semscene::Connect(argv[1]));
  semscene::v1::ClassifyRequest request;
  request.set_image(semscene::ReadFile(argv[2]));
  const semscene::v1::ClassifyResponse response = client.Classify(request);
  std::cout << fmt::format("{},{:.4f}\n", response.label(), response.confidence());
}
