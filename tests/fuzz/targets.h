// Feeds any bytes to one of our parsers. An Error is a fine answer; any other exception, a crash or
// a result that breaks its contract is a fault.
#pragma once

#include <string_view>

namespace semscene::test {

// `target` is one of the names in seeds.py. Returns whether the parser accepted the bytes.
bool FeedParser(std::string_view target, std::string_view bytes);

}  // namespace semscene::test
