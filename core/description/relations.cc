#include "core/description/relations.h"

#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

namespace semscene {
namespace {

constexpr double kLeastObjectShare = 0.005;

// For each cell, the first cell of its connected region.
std::vector<int> Regions(const ConceptMap& map) {
  std::vector<int> parent(map.cells.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int cell) {
    while (parent[cell] != cell) cell = parent[cell] = parent[parent[cell]];
    return cell;
  };
  const auto join = [&](int a, int b) {
    if (map.cells[a] != map.cells[b]) return;
    const auto [low, high] = std::minmax({root(a), root(b)});
    parent[high] = low;
  };
  for (int row = 0, cell = 0; row < map.rows; ++row) {
    for (int col = 0; col < map.cols; ++col, ++cell) {
      const bool like_left = col > 0 && map.cells[cell - 1] == map.cells[cell];
      if (like_left) parent[cell] = parent[cell - 1];
      // If the cell above and to the left is alike too, it has already joined the two.
      if (row > 0 && !(like_left && map.cells[cell - map.cols - 1] == map.cells[cell])) {
        join(cell - map.cols, cell);
      }
    }
  }
  // A parent always comes before its child, so it is already a root's child.
  for (int& cell : parent) cell = parent[cell];
  return parent;
}

struct Border {
  int first_on_top = 0;  // Less the edges that have the second on top.
  int side_by_side = 0;
};

}  // namespace

std::vector<Relation> FindRelations(const ConceptMap& map) {
  const std::vector<int> region = Regions(map);
  std::vector<int> area(region.size());
  for (const int root : region) ++area[root];
  const auto is_object = [&](int root) {
    return map.cells[root] != kUnlabelled && area[root] >= kLeastObjectShare * region.size();
  };

  std::map<std::pair<int, int>, Border> borders;
  const auto note = [&](int a, int b, bool a_on_top) {
    if (!is_object(a) || !is_object(b)) return;
    Border& border = borders[std::minmax(a, b)];
    if (a_on_top) {
      border.first_on_top += a < b ? 1 : -1;
    } else {
      ++border.side_by_side;
    }
  };
  for (int row = 0, cell = 0; row < map.rows; ++row) {
    for (int col = 0; col < map.cols; ++col, ++cell) {
      const int here = region[cell];
      if (col > 0 && region[cell - 1] != here) note(region[cell - 1], here, false);
      if (row > 0 && region[cell - map.cols] != here) note(region[cell - map.cols], here, true);
    }
  }

  std::vector<Relation> relations;
  for (const auto& [objects, border] : borders) {
    uint8_t a = map.cells[objects.first];
    uint8_t b = map.cells[objects.second];
    if (border.first_on_top < 0) std::swap(a, b);
    relations.push_back(std::abs(border.first_on_top) > border.side_by_side
                            ? Relation::Above(a, b)
                            : Relation::Beside(a, b));
  }
  std::ranges::sort(relations);
  relations.erase(std::ranges::unique(relations).begin(), relations.end());
  return relations;
}

}  // namespace semscene
