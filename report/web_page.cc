#include "report/web_page.h"

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "report/page.h"

namespace semscene {

std::string WebPage() {
  return PageHtml(
      {"explanation.css", "server.css", "concepts.js", "explanation.js", "api.js", "server.js"},
      {{"max_image_bytes", kMaxImageBytes}});
}

}  // namespace semscene
