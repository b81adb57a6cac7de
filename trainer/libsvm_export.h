#pragma once

#include <filesystem>

#include "core/model/model_file.h"

namespace semscene {

// Writes, into a new or empty folder, what libsvm's svm-predict needs to repeat the model's
// decisions on its training images:
//   N.model     class N against the rest, from 1, with a precomputed kernel
//   kernel.txt  for each image, its class and its kernel with every support image
//   classes.tsv, images.tsv  the names, and our own scores
// Past 25 million kernel values, only an even sample of the images gets a row.
void ExportLibsvm(const ModelFile& file, const std::filesystem::path& folder);

}  // namespace semscene
