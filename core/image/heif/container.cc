#include "core/image/heif/container.h"

#include <algorithm>

namespace semscene {
namespace {

// These bound the time and memory that a header takes. A phone's largest has a tenth of each.
constexpr size_t kMaxHeifItems = 10'000;
constexpr size_t kMaxHeifEntries = 100'000;

// Takes the version and flags that many boxes start with.
int TakeVersion(ByteReader& box) { return box.BigEndian(4) >> 24; }

}  // namespace

std::string_view HeifItem::Property(std::string_view wanted) const {
  const auto box = std::ranges::find(properties, wanted, &HeifBox::type);
  return box == properties.end() ? std::string_view() : box->data;
}

std::string HeifItem::Data() const {
  std::string data;
  data.reserve(data_bytes);
  for (const std::string_view extent : extents) data += extent;
  return data;
}

HeifContainer::HeifContainer(std::string_view bytes) {
  ByteReader meta(FindBox(bytes, "meta"), kHeifName);
  TakeVersion(meta);
  const auto part = [&](std::string_view type) { return FindBox(meta.rest(), type); };
  ByteReader primary(part("pitm"), kHeifName);
  if (primary.rest().empty()) throw Undecodable(kHeifName, "it has no still image");
  primary_ = primary.BigEndian(TakeVersion(primary) == 0 ? 2 : 4);
  ReadTypes({part("iinf"), kHeifName});
  ReadLocations({part("iloc"), kHeifName}, bytes, part("idat"));
  if (const std::string_view box = part("iref"); !box.empty()) ReadReferences({box, kHeifName});
  ReadProperties(part("iprp"));
}

const HeifItem& HeifContainer::Item(uint32_t id) const {
  const auto item = items_.find(id);
  if (item == items_.end()) throw Undecodable(kHeifName, "an item is missing");
  if (item->second.cut_short) throw CutShort(kHeifName);
  return item->second;
}

HeifItem& HeifContainer::Entry(uint32_t id) {
  CountEntry();
  return items_[id];
}

void HeifContainer::CountEntry() {
  if (++entries_ > kMaxHeifEntries || items_.size() > kMaxHeifItems) {
    throw Undecodable(kHeifName, "its header has too many entries");
  }
}

HeifBox HeifContainer::TakeBox(ByteReader& boxes) {
  CountEntry();
  const uint64_t size = boxes.BigEndian(4);
  const std::string_view type = boxes.Take(4);
  if (size == 0) return {type, boxes.Take(boxes.rest().size())};
  return {type, boxes.Take(size == 1 ? boxes.BigEndian(8) - 16 : size - 8)};
}

std::string_view HeifContainer::FindBox(std::string_view boxes, std::string_view type) {
  for (ByteReader rest(boxes, kHeifName); !rest.rest().empty();) {
    if (const HeifBox box = TakeBox(rest); box.type == type) return box.data;
  }
  return {};
}

void HeifContainer::ReadTypes(ByteReader box) {
  for (uint32_t count = box.BigEndian(TakeVersion(box) == 0 ? 2 : 4); count > 0; --count) {
    ByteReader entry(TakeBox(box).data, kHeifName);
    const int version = TakeVersion(entry);
    if (version < 2) continue;
    HeifItem& item = Entry(entry.BigEndian(version == 2 ? 2 : 4));
    item.type = entry.Take(6).substr(2);
  }
}

void HeifContainer::ReadLocations(ByteReader box, std::string_view file,
                                  std::string_view inline_data) {
  const int version = TakeVersion(box);
  const int widths = box.BigEndian(2);
  const int id_bytes = version < 2 ? 2 : 4;
  for (uint32_t count = box.BigEndian(id_bytes); count > 0; --count) {
    HeifItem& item = Entry(box.BigEndian(id_bytes));
    const std::string_view source = version > 0 && box.BigEndian(2) % 16 == 1 ? inline_data : file;
    box.Take(2);
    const uint64_t base = box.BigEndian(widths >> 4 & 15);
    for (int extents = box.BigEndian(2); extents > 0; --extents) {
      CountEntry();
      if (version > 0) box.Take(widths & 15);
      const uint64_t offset = base + box.BigEndian(widths >> 12);
      const uint64_t length = box.BigEndian(widths >> 8 & 15);
      if (offset > source.size() || length > source.size() - offset) {
        item.cut_short = true;
      } else {
        item.extents.push_back(source.substr(offset, length > 0 ? length : source.size()));
        item.data_bytes += item.extents.back().size();
      }
      if (item.data_bytes > file.size()) throw Undecodable(kHeifName, "an item's pieces overlap");
    }
  }
}

void HeifContainer::ReadReferences(ByteReader box) {
  const int id_bytes = TakeVersion(box) == 0 ? 2 : 4;
  while (!box.rest().empty()) {
    const auto [type, data] = TakeBox(box);
    ByteReader ids(data, kHeifName);
    const uint32_t from = ids.BigEndian(id_bytes);
    for (int count = ids.BigEndian(2); count > 0; --count) {
      const uint32_t to = ids.BigEndian(id_bytes);
      if (type == "dimg") Entry(from).sources.push_back(to);
      if (type == "prem") Entry(from).is_premultiplied = true;
      if (type == "auxl") Entry(to).auxiliaries.push_back(from);
    }
  }
}

void HeifContainer::ReadProperties(std::string_view boxes) {
  std::vector<HeifBox> properties(1);  // They are numbered from 1.
  for (ByteReader list(FindBox(boxes, "ipco"), kHeifName); !list.rest().empty();) {
    properties.push_back(TakeBox(list));
  }
  for (ByteReader rest(boxes, kHeifName); !rest.rest().empty();) {
    const auto [type, data] = TakeBox(rest);
    if (type != "ipma") continue;
    ByteReader box(data, kHeifName);
    const uint32_t version_and_flags = box.BigEndian(4);
    const bool wide = version_and_flags % 2 == 1;
    for (uint32_t items = box.BigEndian(4); items > 0; --items) {
      HeifItem& item = Entry(box.BigEndian(version_and_flags >> 24 == 0 ? 2 : 4));
      item.properties.clear();
      for (int count = box.Byte(); count > 0; --count) {
        CountEntry();
        const size_t index = wide ? box.BigEndian(2) & 0x7fff : box.Byte() & 0x7f;
        if (index >= properties.size()) throw Undecodable(kHeifName, "a property is missing");
        item.properties.push_back(properties[index]);
      }
    }
  }
}

}  // namespace semscene
