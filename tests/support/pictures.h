// Generated scenes, so that the whole path can be tested without any real photo.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "core/image/image.h"

namespace semscene::test {

// Sky over water; sky over grass; sky over water with a rock face at one side; all grass.
inline constexpr std::array<std::string_view, 4> kScenes = {"bay", "meadow", "quarry", "turf"};

struct Picture {
  Image photo;
  Image mask;  // Grey: 1 sky, 2 water, 3 grass, 4 rock.
};

// The seed moves the horizon and changes the light and the texture.
Picture ScenePicture(int scene, int seed, Size size = {256, 256});

// Such a photo as a JPEG file.
std::string SceneJpeg(int scene, int seed, Size size = {256, 256});

// Writes photos/<scene>/<scene>_<seed>.jpg for the first `scenes`, masks/<scene>_<seed>.png, and
// vocabulary.csv. The seeds start at `first_seed`.
void WriteScenes(const std::filesystem::path& folder, int scenes, int per_scene,
                 int first_seed = 0);

}  // namespace semscene::test
