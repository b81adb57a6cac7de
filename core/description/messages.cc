#include "core/description/messages.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

void StoreVector(const PackedVector& vector, v1::PackedVector& stored) {
  stored.mutable_values()->assign(vector.values.begin(), vector.values.end());
  stored.set_scale(vector.scale);
}

PackedVector StoredVector(const v1::PackedVector& stored) {
  return {{stored.values().begin(), stored.values().end()}, stored.scale()};
}

uint32_t IdOfConcept(const std::string& name, const v1::Vocabulary& vocabulary) {
  const auto found = std::ranges::find(vocabulary.concepts(), name);
  if (found == vocabulary.concepts().end()) {
    throw InvalidInput("the model has no concept \"{}\"; ListModels gives its concepts",
                       Printable(name.substr(0, 100)));
  }
  return found - vocabulary.concepts().begin();
}

std::vector<float> SharesFrom(const v1::Description& message, const v1::Vocabulary& vocabulary) {
  std::vector<float> shares(vocabulary.concepts_size());
  float total = 0;
  for (const v1::ConceptShare& given : message.concepts()) {
    // Two objects of one concept add up.
    shares[IdOfConcept(given.name(), vocabulary)] += given.share();
    total += given.share();
    if (!(given.share() >= 0 && total <= 1.02F)) {
      throw InvalidInput("the concepts' shares must each be from 0 to 1, and sum to at most 1");
    }
  }
  // As in training, the area that has no concept does not count.
  if (total > 0) std::ranges::for_each(shares, [total](float& share) { share /= total; });
  return shares;
}

std::vector<Relation> RelationsFrom(const v1::Description& message,
                                    const v1::Vocabulary& vocabulary) {
  std::set<Relation> relations;
  for (const v1::Relation& given : message.relations()) {
    const uint32_t first = IdOfConcept(given.first(), vocabulary);
    const uint32_t second = IdOfConcept(given.second(), vocabulary);
    if (given.kind() != v1::Relation::ABOVE && given.kind() != v1::Relation::BESIDE) {
      throw InvalidInput("a relation's kind must be ABOVE or BESIDE");
    }
    relations.insert(given.kind() == v1::Relation::ABOVE ? Relation::Above(first, second)
                                                         : Relation::Beside(first, second));
  }
  return {relations.begin(), relations.end()};
}

}  // namespace

v1::Description ToMessage(const Description& description, const v1::Vocabulary& vocabulary) {
  v1::Description message;
  const std::vector<float> visual = Unpack(description.visual);
  message.mutable_visual()->Add(visual.begin(), visual.end());
  const std::vector<float> embedding = Unpack(description.embedding);
  message.mutable_embedding()->Add(embedding.begin(), embedding.end());
  message.set_is_blank(description.is_blank);

  const Objects& objects = description.objects;
  for (size_t id = 0; id < objects.concepts.size(); ++id) {
    if (objects.concepts[id] == 0) continue;
    v1::ConceptShare& share = *message.add_concepts();
    share.set_name(vocabulary.concepts(id));
    share.set_share(objects.concepts[id]);
  }
  std::ranges::stable_sort(*message.mutable_concepts(), std::greater(), &v1::ConceptShare::share);

  for (const Relation relation : objects.relations) {
    v1::Relation& named = *message.add_relations();
    named.set_first(vocabulary.concepts(relation.first()));
    named.set_kind(relation.beside() ? v1::Relation::BESIDE : v1::Relation::ABOVE);
    named.set_second(vocabulary.concepts(relation.second()));
  }
  return message;
}

Description FromMessage(const v1::Description& message, const v1::Vocabulary& vocabulary) {
  const auto pack = [](const auto& values) {
    return Pack(std::span(values.data(), values.size()));
  };
  return {.visual = pack(message.visual()),
          .objects = {SharesFrom(message, vocabulary), RelationsFrom(message, vocabulary)},
          .embedding = pack(message.embedding()),
          .is_blank = message.is_blank()};
}

v1::ConceptMap ToMessage(const ConceptMap& map, const v1::Vocabulary& vocabulary) {
  v1::ConceptMap message;
  message.set_rows(map.rows);
  message.set_cols(map.cols);
  message.mutable_cells()->assign(map.cells.begin(), map.cells.end());
  *message.mutable_concepts() = vocabulary.concepts();
  return message;
}

void Store(const Description& description, v1::TrainingImage& image) {
  StoreVector(description.visual, *image.mutable_visual());
  StoreVector(description.embedding, *image.mutable_embedding());
  image.set_is_blank(description.is_blank);
  const Objects& objects = description.objects;
  image.mutable_concepts()->Assign(objects.concepts.begin(), objects.concepts.end());
  image.clear_relations();
  for (const Relation relation : objects.relations) image.add_relations(relation.id);
  image.set_map_rows(objects.map.rows);
  image.set_map_cols(objects.map.cols);
  image.mutable_map_cells()->assign(objects.map.cells.begin(), objects.map.cells.end());
}

Description StoredDescription(const v1::TrainingImage& image) {
  Description description{
      .visual = StoredVector(image.visual()),
      .objects = {.concepts = {image.concepts().begin(), image.concepts().end()},
                  .map = {image.map_rows(),
                          image.map_cols(),
                          {image.map_cells().begin(), image.map_cells().end()}}},
      .embedding = StoredVector(image.embedding()),
      .is_blank = image.is_blank()};
  for (const uint32_t id : image.relations()) description.objects.relations.push_back({id});
  return description;
}

}  // namespace semscene
