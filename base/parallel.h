#pragma once

#include <cstddef>
#include <functional>

namespace semscene {

// Calls work(item, worker) for each item below `count`, on up to `workers` threads, the caller's
// included. No two calls with the same `worker` overlap. After an exception no further item is
// started, and the one from the lowest item is rethrown.
void ParallelFor(size_t count, int workers, const std::function<void(size_t, int)>& work);

}  // namespace semscene
