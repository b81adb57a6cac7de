#pragma once

#include <string>
#include <vector>

#include "trainer/compare/semantic.h"
#include "trainer/data/annotations.h"
#include "trainer/data/dataset.h"
#include "trainer/photo_encoder.h"

namespace semscene {

// The readable, different photos of a comparison, and all about them that no split changes.
class PhotoSet {
 public:
  // `annotations` may be null, and must outlive it, as must `options`.
  PhotoSet(const Dataset& dataset, const Annotations* annotations, const FitOptions& options);

  const Labels& labels() const { return labels_; }
  const std::vector<std::string>& failures() const { return failures_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // With no head to fit.
  const EncodedSet& classic() const { return classic_; }
  // From the masks; empty without annotations.
  const std::vector<Objects>& true_objects() const { return true_objects_; }
  const Vectors& occurrences() const { return occurrences_; }

  // The result lasts until the next call.
  const EncodedSet& Encode(v1::Encoder spec);

  // Sets the groups of labels() to the connected components of the near-duplicate relation, using
  // the visual vectors from the last Encode(). No classifier is involved.
  void GroupNearDuplicates();

 private:
  ConceptMap MaskOf(const std::filesystem::path& path, const EncodedPhoto& photo) const;

  const Annotations* annotations_;
  const FitOptions& options_;
  Paths paths_;
  std::vector<std::string> outlines_;
  Labels labels_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
  EncodedSet classic_;
  std::vector<Objects> true_objects_;
  Vectors occurrences_;
  std::vector<SharedPhoto> photos_;
  EncodedSet encoded_;
};

}  // namespace semscene
