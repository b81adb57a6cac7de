// Concept maps in colour, as the pages draw them.
#pragma once

#include <string>

#include "core/image/image.h"
#include "report/canvas.h"
#include "semscene/v1/description.pb.h"

namespace semscene {

// For one of map.concepts(); any other name gets the colour of an unlabelled cell.
Colour ConceptColour(const std::string& name, const v1::ConceptMap& map);

// Tints `photo` with `map`, stretched over it with its steps rounded off, and draws a white line
// between concepts. A map with no cells changes nothing.
void Overlay(const v1::ConceptMap& map, Image& photo);

}  // namespace semscene
