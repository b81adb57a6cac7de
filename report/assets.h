#pragma once

#include <string_view>

namespace semscene {

// The contents of a file in report/assets/, or of a font. They are built into the program.
std::string_view Asset(std::string_view name);

}  // namespace semscene
