#include "server/model_store.h"

#include <fmt/format.h>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace semscene {

ModelStore::ModelStore(const std::vector<std::filesystem::path>& files, int workers,
                       Metrics& metrics)
    : workers_(workers), metrics_(metrics) {
  for (const std::filesystem::path& file : files) {
    for (const Entry& other : entries_) {
      if (other.file.stem() == file.stem()) {
        throw InvalidInput("{}: another model is already named \"{}\"; rename one of the files",
                           file.string(), file.stem().string());
      }
    }
    entries_.push_back({.file = file, .watch = FileWatch({file}), .model = Load(file)});
    const v1::ModelInfo& info = entries_.back().model->info();
    spdlog::info("loaded the model \"{}\", version {}, with {} classes", info.name(),
                 info.version(), info.classes_size());
    for (const char* result : {"loaded", "failed"}) {
      metrics_.reloads.Add({{"file", info.name()}, {"result", result}});
    }
  }
  malloc_trim(0);  // Loading needs twice the memory that serving does.
}

std::shared_ptr<const ServedModel> ModelStore::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string_view> names;
  for (const Entry& entry : entries_) {
    if (name.empty() || name == entry.model->info().name()) return entry.model;
    names.push_back(entry.model->info().name());
  }
  throw Error(ErrorCode::kNotFound, "there is no model named \"{}\"; this server has {}",
              Printable(name.substr(0, 100)), fmt::join(names, ", "));
}

v1::ListModelsResponse ModelStore::List() const {
  const std::lock_guard lock(mutex_);
  v1::ListModelsResponse list;
  for (const Entry& entry : entries_) *list.add_models() = entry.model->info();
  return list;
}

void ModelStore::Refresh(bool force) {
  bool freed = false;
  for (Entry& entry : entries_) {
    if (!entry.watch.Changed(force)) continue;
    const char* result = Reload(entry);
    metrics_.reloads.Add({{"file", entry.model->info().name()}, {"result", result}}).Increment();
    freed = true;
  }
  for (auto retired = retired_.begin(); retired != retired_.end();) {
    if (retired->use_count() > 1) {
      ++retired;
      continue;
    }
    const std::shared_ptr<const ServedModel> model = std::move(*retired);
    retired = retired_.erase(retired);
    RemoveUnusedLabelCounters(*model);
    freed = true;
  }
  if (freed) malloc_trim(0);
}

void ModelStore::RemoveUnusedLabelCounters(const ServedModel& removed_model) {
  for (const auto& [label, counter] : removed_model.label_counts) {
    const auto uses_counter = [&](const std::shared_ptr<const ServedModel>& model) {
      return model->info().name() == removed_model.info().name() &&
             model->label_counts.contains(label);
    };
    if (std::ranges::none_of(entries_, uses_counter, &Entry::model) &&
        std::ranges::none_of(retired_, uses_counter)) {
      metrics_.labels.Remove(counter);
    }
  }
}

std::shared_ptr<const ServedModel> ModelStore::Load(const std::filesystem::path& file) {
  auto model = std::make_shared<ServedModel>();
  model->classifier = Classifier::Load(file, workers_);
  const v1::ModelInfo& info = model->info();
  const auto count = [&](const std::string& label) {
    model->label_counts[label] = &metrics_.labels.Add({{"model", info.name()}, {"label", label}});
  };
  for (const std::string& label : info.classes()) count(label);
  count(std::string(kNoneLabel));
  model->version_gauge =
      &metrics_.models.Add({{"model", info.name()}, {"version", info.version()}});
  model->version_gauge->Set(1);
  return model;
}

const char* ModelStore::Reload(Entry& entry) {
  const v1::ModelInfo old = entry.model->info();
  std::shared_ptr<const ServedModel> model;
  try {
    model = Load(entry.file);
  } catch (const std::exception& error) {
    spdlog::error("kept version {} of the model \"{}\": {}", old.version(), old.name(),
                  error.what());
    return "failed";
  }
  if (model->info().version() == old.version()) {
    spdlog::info("the model \"{}\" is still version {}", old.name(), old.version());
    return "unchanged";
  }
  metrics_.models.Remove(entry.model->version_gauge);
  {
    const std::lock_guard lock(mutex_);
    retired_.push_back(std::exchange(entry.model, model));
  }
  spdlog::info("reloaded the model \"{}\": version {} replaces {}", old.name(),
               model->info().version(), old.version());
  return "loaded";
}

}  // namespace semscene
