#include "client/batch.h"

#include <algorithm>

#include "base/error.h"
#include "client/fleet.h"

namespace semscene {

void ClassifyPhotos(const Servers& servers, const v1::ModelInfo& model, PhotoList& photos,
                    const BatchOptions& options, const ResultSink& sink) {
  if (options.connections < 1) {
    throw InvalidInput("BatchOptions::connections must be at least 1, got {}", options.connections);
  }
  // Results wait here for those before them, and each holds a score for every class.
  const size_t most_queued = std::clamp(200'000 / (model.classes_size() + 1), 512, 16'384);
  WorkQueue queue;
  Fleet fleet(servers, model, queue, options);
  // Short at first, for a job of one photo. After that, few and large writes cost less.
  std::chrono::microseconds pause(250);
  while (!photos.state().exhausted || queue.size() > 0) {
    queue.Add(photos.Take(most_queued - queue.size()));
    sink(queue.Collect(pause));
    fleet.Tend();
    pause = std::min<std::chrono::microseconds>(2 * pause, std::chrono::milliseconds(50));
  }
  photos.ThrowIfFailed();
}

}  // namespace semscene
