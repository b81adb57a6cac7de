#include "report/comparison_html.h"

#include <nlohmann/json.hpp>

#include "report/page.h"

namespace semscene {

std::string ComparisonHtml(const v1::Comparison& comparison) {
  return PageHtml({"charts.css", "comparison.css", "charts.js", "comparison.js"},
                  JsonValue(comparison));
}

}  // namespace semscene
