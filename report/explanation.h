// A photo's explanation as text, as a picture and as a page.
//
// `name` is what to call the photo, `image` is its file's bytes, and `response` holds an
// explanation.
#pragma once

#include <string>
#include <string_view>

#include "semscene/v1/service.pb.h"

namespace semscene {

std::string ExplanationText(std::string_view name, const v1::ClassifyResponse& response);

// The photo with its concept overlay and legend, beside the scores.
std::string ExplanationPng(std::string_view name, std::string_view image,
                           const v1::ClassifyResponse& response);

// Self-contained, and the same view as the server's page.
std::string ExplanationHtml(std::string_view name, std::string_view image,
                            const v1::ClassifyResponse& response);

}  // namespace semscene
