#pragma once

#include <string>

#include "core/model/model.h"

namespace semscene {

// What a model holds, ending with its ClassesText().
std::string ModelText(const Model& model);

// Each class's photos, support images and cross-validated accuracy.
std::string ClassesText(const v1::Model& model);

}  // namespace semscene
