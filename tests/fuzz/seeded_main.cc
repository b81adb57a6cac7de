// usage: semscene-fuzz TARGET COUNT FILE...
//
// Feeds each file, which must be valid, and COUNT changed copies of it to a parser. The copies are
// the same on every run. Prints how many of them were accepted.

#include <cstdio>
#include <random>
#include <span>
#include <stdexcept>
#include <string>

#include "base/file.h"
#include "fuzz/targets.h"

namespace {

void ChangeOnce(std::string& bytes, std::mt19937& random) {
  if (bytes.empty()) return;
  // Most of what a parser decides on is near the start.
  const size_t at = random() % (random() % 2 == 0 ? bytes.size() : bytes.size() / 4 + 1);
  const size_t length = 1 + random() % 8;
  switch (random() % 8) {
    case 0:
      bytes.resize(at);
      break;
    case 1:
      bytes.erase(at, length);
      break;
    case 2:
      bytes.insert(at, bytes.substr(random() % bytes.size(), length));
      break;
    case 3:
      bytes[at] = random() % 2 == 0 ? '\0' : '\xff';
      break;
    case 4:
      bytes[at] = bytes[random() % bytes.size()];
      break;
    default:
      bytes[at] ^= 1 << random() % 8;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::invalid_argument("usage: semscene-fuzz TARGET COUNT FILE...");
  int accepted = 0;
  for (const char* file : std::span(argv, argc).subspan(3)) {
    std::fprintf(stderr, "%s\n", file);
    const std::string seed = semscene::ReadFile(file);
    if (!semscene::test::FeedParser(argv[1], seed)) throw std::logic_error("it is refused");
    for (int i = std::stoi(argv[2]); i > 0; --i) {
      std::mt19937 random(i);
      std::string bytes = seed;
      for (int changes = 1 + i % 3; changes > 0; --changes) ChangeOnce(bytes, random);
      accepted += semscene::test::FeedParser(argv[1], bytes) ? 1 : 0;
    }
  }
  std::printf("%d\n", accepted);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fault: %s\n", error.what());
  return 1;
}
