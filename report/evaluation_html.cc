#include "report/evaluation_html.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/page.h"
#include "report/thumbnail.h"

namespace semscene {

std::string EvaluationHtml(const v1::Evaluation& evaluation,
                           std::span<const std::filesystem::path> photos, int threads,
                           const Progress& progress) {
  // A mistake's path is written as text, which a file's name need not be.
  std::map<std::string, const std::filesystem::path*> by_text;
  for (const std::filesystem::path& photo : photos) by_text[Printable(photo.string())] = &photo;
  std::vector<std::filesystem::path> worst;
  for (const v1::Mistake& mistake : evaluation.worst_mistakes()) {
    worst.push_back(*by_text.at(mistake.path()));
  }
  return PageHtml({"charts.css", "evaluation.css", "concepts.js", "charts.js", "evaluation.js"},
                  {{"evaluation", JsonValue(evaluation)},
                   {"pictures", ThumbnailUris(worst, threads, progress)}});
}

}  // namespace semscene
