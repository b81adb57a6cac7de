#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/classifier.h"
#include "server/file_watch.h"
#include "server/metrics.h"

namespace semscene {

// One version of a model. A request keeps it alive until it is answered.
struct ServedModel {
  std::shared_ptr<Classifier> classifier;
  std::map<std::string, prometheus::Counter*> label_counts;
  prometheus::Gauge* version_gauge = nullptr;

  const v1::ModelInfo& info() const { return classifier->info(); }
};

// The models in service, each of which follows its file. Thread-safe.
class ModelStore {
 public:
  // Throws if a file cannot be loaded, or if two have the same name.
  ModelStore(const std::vector<std::filesystem::path>& files, int workers, Metrics& metrics);

  // The first model if `name` is empty. Throws if there is no such model.
  std::shared_ptr<const ServedModel> Find(std::string_view name) const;

  v1::ListModelsResponse List() const;

  // Loads and warms each file that has changed, or with `force` every file, and only then swaps it
  // in. A bad file is logged, and leaves the old version serving. One thread at a time.
  void Refresh(bool force);

 private:
  struct Entry {
    std::filesystem::path file;
    FileWatch watch;
    std::shared_ptr<const ServedModel> model;
  };

  std::shared_ptr<const ServedModel> Load(const std::filesystem::path& file);
  // Returns the outcome, as the metrics name it.
  const char* Reload(Entry& entry);
  // Removes the series of those labels that no remaining version of the model has.
  void RemoveUnusedLabelCounters(const ServedModel& removed_model);

  int workers_;
  Metrics& metrics_;
  mutable std::mutex mutex_;  // For each entry's `model`.
  std::vector<Entry> entries_;
  // Old versions, kept until their last request is answered so that no worker has to free them.
  std::vector<std::shared_ptr<const ServedModel>> retired_;
};

}  // namespace semscene
