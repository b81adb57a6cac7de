// Checks that the directories about to become classes are not splits or groups of classes. See
// docs/annotations.md.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace semscene {

struct ClassDirectory {
  std::filesystem::path path;
  std::vector<std::filesystem::path> images;  // Relative to `path`.
};

// Throws, naming the cause and the remedy, if `directories` are not classes or if that is
// ambiguous. `known_classes` are the model's classes, if there is a model, and `class_count` is the
// number of classes in the dataset, label files included. Reads a sample of the images, on
// `threads` threads, only if the names do not decide. Returns notes for the user.
std::vector<std::string> CheckLayout(std::span<const ClassDirectory> directories,
                                     std::span<const std::string> known_classes, size_t class_count,
                                     int threads);

}  // namespace semscene
