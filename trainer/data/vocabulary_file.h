#pragma once

#include <filesystem>

#include "semscene/v1/model.pb.h"

namespace semscene {

// Reads a CSV with the columns `label` and `concept`, and `id` or `colour` for the labels' values
// in masks. A label whose concept is empty means "unlabelled"; without that column, each label is
// its own concept. Concepts are numbered as they first appear.
v1::Vocabulary ReadVocabulary(const std::filesystem::path& path);

}  // namespace semscene
