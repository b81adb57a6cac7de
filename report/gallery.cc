#include "report/gallery.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <tuple>

#include "base/limits.h"
#include "base/text.h"
#include "report/page.h"
#include "report/thumbnail.h"

namespace semscene {
namespace {

struct GalleryGroup {
  std::string_view label;
  std::vector<const GalleryPhoto*> photos;
  size_t shown = 0;
};

// Those with any photos, by name, with "(none)" last.
std::vector<GalleryGroup> GroupByLabel(std::span<const GalleryPhoto> photos) {
  std::map<std::string_view, std::vector<const GalleryPhoto*>> by_label;
  for (const GalleryPhoto& photo : photos) by_label[photo.label].push_back(&photo);
  std::vector<GalleryGroup> groups;
  groups.reserve(by_label.size());
  for (auto& [label, members] : by_label) groups.push_back({label, std::move(members)});
  std::ranges::stable_partition(groups,
                                [](const auto& group) { return group.label != kNoneLabel; });
  return groups;
}

// Deals the pictures out to the groups in turn, and puts each group's least certain first.
void ChoosePictures(std::vector<GalleryGroup>& groups, size_t photos) {
  for (size_t dealt = 0, turn = 0; dealt < std::min(photos, kGalleryPictures); ++turn) {
    GalleryGroup& group = groups[turn % groups.size()];
    if (group.shown == group.photos.size()) continue;
    ++group.shown;
    ++dealt;
  }
  for (GalleryGroup& group : groups) {
    std::ranges::partial_sort(
        group.photos, group.photos.begin() + group.shown, std::less(),
        [](const GalleryPhoto* photo) { return std::tie(photo->confidence, photo->path); });
  }
}

std::vector<std::string> FirstFailures(std::span<GalleryPhoto> failed) {
  const std::span first = failed.first(std::min(failed.size(), kGalleryFailures));
  std::ranges::partial_sort(failed, first.end(), std::less(), &GalleryPhoto::path);
  std::vector<std::string> lines;
  for (const GalleryPhoto& photo : first)
    lines.push_back(Printable(photo.path + ": " + photo.error));
  return lines;
}

}  // namespace

std::string GalleryHtml(const v1::ModelInfo& model, std::vector<GalleryPhoto> photos, int threads,
                        const Progress& progress) {
  const std::span<GalleryPhoto> failed =
      std::ranges::partition(photos, [](const auto& photo) { return photo.error.empty(); });
  const std::span labelled = std::span(photos).first(photos.size() - failed.size());
  std::vector<GalleryGroup> groups = GroupByLabel(labelled);
  ChoosePictures(groups, labelled.size());

  std::vector<std::filesystem::path> paths;
  for (const GalleryGroup& group : groups) {
    for (size_t i = 0; i < group.shown; ++i) paths.emplace_back(group.photos[i]->path);
  }
  const std::vector<std::string> pictures = ThumbnailUris(paths, threads, progress);

  nlohmann::json data{{"model", model.name()},
                      {"model_version", model.version()},
                      {"groups", nlohmann::json::array()},
                      {"failed", failed.size()},
                      {"failures", FirstFailures(failed)}};
  auto picture = pictures.begin();
  for (const GalleryGroup& group : groups) {
    nlohmann::json shown = nlohmann::json::array();
    for (const GalleryPhoto* photo : std::span(group.photos).first(group.shown)) {
      shown.push_back({{"path", Printable(photo->path)},
                       {"confidence", photo->confidence},
                       {"picture", *picture++}});
    }
    data["groups"].push_back({{"label", Printable(group.label)},
                              {"photos", group.photos.size()},
                              {"shown", std::move(shown)}});
  }
  return PageHtml({"gallery.css", "gallery.js"}, data);
}

}  // namespace semscene
