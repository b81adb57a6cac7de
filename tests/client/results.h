// Made-up results, and ways to drain a list.
#pragma once

#include <string>
#include <thread>
#include <vector>

#include "client/photo_list.h"
#include "semscene/v1/service.pb.h"

namespace semscene::test {

inline v1::ModelInfo ModelWith(const std::vector<std::string>& classes = {"bay", "meadow"},
                               const std::string& version = "v1") {
  v1::ModelInfo model;
  model.set_name("m");
  model.set_version(version);
  model.mutable_classes()->Assign(classes.begin(), classes.end());
  return model;
}

// The first class has 0.75, and each of the others half of what is left.
inline v1::ClassifyResponse AnswerOf(const v1::ModelInfo& model) {
  v1::ClassifyResponse response;
  response.set_model(model.name());
  response.set_model_version(model.version());
  response.set_label(model.classes(0));
  response.set_confidence(0.75F);
  for (int i = 0; i < model.classes_size(); ++i) {
    v1::ClassScore& score = *response.add_classes();
    score.set_name(model.classes(i));
    score.set_score(1 - i);
    score.set_probability(i == 0 ? 0.75F : 0.25F / (1 << (i - 1)));
  }
  return response;
}

inline v1::ClassifyResponse FailureOf(const std::string& message, int code = 3) {
  v1::ClassifyResponse response;
  response.mutable_error()->set_code(code);
  response.mutable_error()->set_message(message);
  return response;
}

inline std::vector<std::string> Listed(PhotoList& photos, const std::vector<std::string>& inputs,
                                       Shard shard = {}) {
  photos.Start(inputs, shard);
  std::vector<std::string> paths;
  for (; !photos.state().exhausted; std::this_thread::yield()) {
    for (const ListedPhoto& photo : photos.Take(7)) paths.push_back(photo.path);
  }
  return paths;
}

inline const std::vector<std::string> kAwkwardNames = {
    "a,b.jpg",  "say \"hi\".jpg", "\"",           "two\nlines.jpg",          "cr\r.jpg",
    "海辺.jpg", "caf\xe9.jpg",    "caf\\xe9.jpg", "x,\"probabilities\":.jpg"};

}  // namespace semscene::test
