#include "core/description/description.h"

namespace semscene {

Objects ObjectsFromShares(const std::vector<float>& shares, int rows, int cols, size_t concepts) {
  const size_t width = shares.size() / rows / cols;
  Objects objects{.concepts = AreaShares(shares, width, concepts),
                  .map = LargestShares(shares, rows, cols, width)};
  objects.relations = FindRelations(objects.map);
  return objects;
}

Objects ObjectsFromMask(const ConceptMap& mask, int rows, int cols, size_t concepts) {
  Objects objects = ObjectsFromShares(CellShares(mask, rows, cols, concepts), rows, cols, concepts);
  // The grid's cells may differ by a pixel in size, but the mask's rows do not.
  objects.concepts = AreaShares(CellShares(mask, mask.rows, 1, concepts), concepts, concepts);
  return objects;
}

}  // namespace semscene
