#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "base/progress.h"
#include "semscene/v1/evaluation.pb.h"

namespace semscene {

// A self-contained page. `photos` are the files that were evaluated; it reads the worst mistakes'.
std::string EvaluationHtml(const v1::Evaluation& evaluation,
                           std::span<const std::filesystem::path> photos, int threads,
                           const Progress& progress);

}  // namespace semscene
