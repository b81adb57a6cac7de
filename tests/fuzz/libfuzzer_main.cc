// The entry point for libFuzzer. $SEMSCENE_FUZZ_TARGET names the parser.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kTarget = std::getenv("SEMSCENE_FUZZ_TARGET");
  semscene::test::FeedParser(kTarget != nullptr ? kTarget : "image",
                             {reinterpret_cast<const char*>(data), size});
  return 0;
}
