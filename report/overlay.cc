#include "report/overlay.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "base/error.h"
#include "report/assets.h"

namespace semscene {
namespace {

constexpr float kTint = 0.42F;
constexpr float kHalfLinePixels = 2;

// The three cells nearest to a pixel, and their quadratic B-spline weights.
struct SplineTaps {
  SplineTaps(int pixel, int pixels, int count) {
    const float place = (pixel + 0.5F) * count / pixels;
    const int cell = std::min<int>(place, count - 1);
    const float t = place - cell;
    cells = {std::max(cell - 1, 0), cell, std::min(cell + 1, count - 1)};
    weights = {(1 - t) * (1 - t) / 2, 0.5F + t * (1 - t), t * t / 2};
  }

  std::array<int, 3> cells;
  std::array<float, 3> weights;
};

struct Vote {
  uint8_t winner = 0;
  float most = 0;
  float second = 0;
};

// `tally` is all zeros before and after.
Vote CountVotes(const v1::ConceptMap& map, const SplineTaps& down, const SplineTaps& along,
                std::array<float, 256>& tally) {
  std::array<uint8_t, 9> near{};
  for (int tap = 0; tap < 9; ++tap) {
    near[tap] = map.cells()[down.cells[tap / 3] * map.cols() + along.cells[tap % 3]];
    tally[near[tap]] += down.weights[tap / 3] * along.weights[tap % 3];
  }
  Vote vote;
  for (const uint8_t id : near) {
    const float weight = std::exchange(tally[id], 0);
    vote = weight > vote.most ? Vote{id, weight, vote.most}
                              : Vote{vote.winner, vote.most, std::max(vote.second, weight)};
  }
  return vote;
}

}  // namespace

Colour ConceptColour(const std::string& name, const v1::ConceptMap& map) {
  static const nlohmann::json palette = nlohmann::json::parse(Asset("palette.json"));
  const auto found = std::ranges::find(map.concepts(), name);
  const nlohmann::json& others = palette["others"];
  const std::string hex = found == map.concepts().end()
                              ? palette["unlabelled"].get<std::string>()
                              : palette["named"].value<std::string>(
                                    name, others[(found - map.concepts().begin()) % others.size()]);
  const int rgb = std::stoi(hex.substr(1), nullptr, 16);
  return {static_cast<uint8_t>(rgb >> 16), static_cast<uint8_t>(rgb >> 8),
          static_cast<uint8_t>(rgb)};
}

void Overlay(const v1::ConceptMap& map, Image& photo) {
  if (map.cells().empty()) return;
  if (map.rows() < 0 || std::cmp_not_equal(int64_t{map.rows()} * map.cols(), map.cells().size())) {
    throw InvalidInput("the concept map has the wrong size");
  }
  std::array<Colour, 256> colours{};
  for (int id = 0; id < 256; ++id) {
    colours[id] = ConceptColour(id < map.concepts_size() ? map.concepts(id) : "", map);
  }
  std::vector<SplineTaps> across;
  across.reserve(photo.size.width);
  for (int x = 0; x < photo.size.width; ++x) across.emplace_back(x, photo.size.width, map.cols());
  const float pixels_in_cell = std::sqrt(1.0 * photo.size.area() / map.cells().size());

  std::array<float, 256> tally{};
  uint8_t* value = photo.pixels.data();
  for (int y = 0; y < photo.size.height; ++y) {
    const SplineTaps down(y, photo.size.height, map.rows());
    for (const SplineTaps& along : across) {
      const Vote vote = CountVotes(map, down, along, tally);
      const float from_border = (vote.most - vote.second) * pixels_in_cell / 1.5F;
      const float white =
          vote.second > 0 ? std::clamp(kHalfLinePixels - from_border, 0.0F, 1.0F) : 0;
      for (const uint8_t tint : colours[vote.winner]) {
        const float tinted = *value + kTint * (tint - *value);
        *value++ = tinted + white * (255 - tinted);
      }
    }
  }
}

}  // namespace semscene
