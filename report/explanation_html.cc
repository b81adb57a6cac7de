#include <nlohmann/json.hpp>

#include "base/text.h"
#include "core/image/encode.h"
#include "report/explanation.h"
#include "report/page.h"
#include "report/thumbnail.h"

namespace semscene {

std::string ExplanationHtml(std::string_view name, std::string_view image,
                            const v1::ClassifyResponse& response) {
  // Encoded afresh: small, in a format that every browser draws, and without the photo's metadata.
  const std::string picture = DataUri("image/jpeg", EncodeJpeg(Thumbnail(image, {1280, 960})));
  return PageHtml(
      {"explanation.css", "concepts.js", "explanation.js", "explain.js"},
      {{"name", Printable(name)}, {"picture", picture}, {"response", JsonValue(response)}});
}

}  // namespace semscene
