#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "trainer/data/dataset.h"

namespace semscene {

using PhotosByClass = std::map<std::string, std::vector<LabelledPhoto>>;

// Adds the photos that a CSV of path and label lists. Labels that differ only as FoldedName()
// allows are one class, as they are with a class that is already there. A photo that is missing is
// kept, to be reported with the unreadable ones. Errors name the file and the row. Appends to
// `notes` if the encoding was inferred.
void AddLabelFile(const std::filesystem::path& file, PhotosByClass& by_class,
                  std::vector<std::string>& notes);

}  // namespace semscene
