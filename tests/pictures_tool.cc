// usage: semscene-pictures DIR SCENES PER_SCENE FIRST_SEED

#include <string>

#include "support/pictures.h"

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  semscene::test::WriteScenes(argv[1], std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4]));
  return 0;
}
