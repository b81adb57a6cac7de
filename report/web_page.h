#pragma once

#include <string>

namespace semscene {

// The server's page. It needs inline script and style, data: and blob: images, and to fetch
// v1/models and v1/classify from beside itself.
std::string WebPage();

}  // namespace semscene
