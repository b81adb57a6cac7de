#include "support/pictures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "core/image/encode.h"

namespace semscene::test {
namespace {

enum Stuff : uint8_t { kSky = 1, kWater, kGrass, kRock };

struct Look {
  std::array<int, 3> colour;
  float across;  // Of its ripples, in radians over the whole picture.
  float down;
  float contrast;
};

constexpr Look kLooks[] = {{},
                           {{150, 190, 240}, 3, 5, 8},
                           {{30, 80, 140}, 6, 110, 30},
                           {{70, 140, 50}, 130, 9, 35},
                           {{140, 115, 95}, 45, 40, 50}};

void Save(const std::filesystem::path& path, const std::string& bytes) {
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace

Picture ScenePicture(int scene, int seed, Size size) {
  std::mt19937 random(seed * kScenes.size() + scene);
  const auto between = [&](float low, float high) {
    return std::lerp(low, high, (random() % 1000) / 1000.0F);
  };
  const float horizon = scene == 3 ? 0 : between(0.3F, 0.6F);
  const float cliff = scene == 2 ? between(0.3F, 0.5F) : 0;
  const float light = between(0.8F, 1.05F);
  const float zoom = between(0.7F, 1.3F);

  Picture picture{{size}, {size}};
  for (int row = 0; row < size.height; ++row) {
    for (int col = 0; col < size.width; ++col) {
      const float x = (col + 0.5F) / size.width;
      const float y = (row + 0.5F) / size.height;
      const Stuff ground = scene % 2 == 0 ? kWater : kGrass;
      const Stuff above_or_below = y < horizon ? kSky : ground;
      const Stuff stuff = x < cliff ? kRock : above_or_below;
      const Look& look = kLooks[stuff];
      const float ripple = look.contrast * std::sin(zoom * look.across * x + 2 * std::sin(7 * y)) *
                           std::cos(zoom * look.down * y + seed);
      for (const int value : look.colour) {
        picture.photo.pixels.push_back(std::clamp<float>(light * value + ripple, 0, 255));
        picture.mask.pixels.push_back(stuff);
      }
    }
  }
  return picture;
}

std::string SceneJpeg(int scene, int seed, Size size) {
  return EncodeJpeg(ScenePicture(scene, seed, size).photo);
}

void WriteScenes(const std::filesystem::path& folder, int scenes, int per_scene, int first_seed) {
  for (int scene = 0; scene < scenes; ++scene) {
    for (int seed = first_seed; seed < first_seed + per_scene; ++seed) {
      const Picture picture = ScenePicture(scene, seed, {128, 128});
      const std::string name = fmt::format("{}_{}", kScenes[scene], seed);
      Save(folder / "photos" / kScenes[scene] / (name + ".jpg"), EncodeJpeg(picture.photo));
      Save(folder / "masks" / (name + ".png"), EncodePng(picture.mask));
    }
  }
  Save(folder / "vocabulary.csv",
       "id,label,concept\n1,sky,sky\n2,sea,water\n3,grass,grass\n4,cliff,rock\n");
}

}  // namespace semscene::test
