// Between POST /v1/classify and our own messages.
#pragma once

#include <string>
#include <string_view>

#include "semscene/v1/service.pb.h"

namespace semscene {

// All but the image, from a target such as /v1/classify?model=NAME&details=description. Throws for
// a parameter or a detail that does not exist.
v1::ClassifyRequest RequestFromQuery(std::string_view target);

// The body itself, or the one file in a form. Throws if a form holds anything else.
std::string ImageFromBody(std::string body, std::string_view content_type);

// What to add to the error for a bad image, if it looks as if curl was told to send it wrongly.
std::string_view CurlHint(std::string_view image, std::string_view content_type);

}  // namespace semscene
