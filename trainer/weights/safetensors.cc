#include "trainer/weights/safetensors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

v1::Tensor TensorAt(const std::string& name, const nlohmann::json& entry, std::string_view data) {
  v1::Tensor tensor;
  tensor.set_name(name);
  const auto [begin, end] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
  double count = 1;  // Cannot overflow, whatever the shape claims.
  for (const int64_t length : entry.at("shape").get<std::vector<int64_t>>()) {
    if (length < 0) throw InvalidInput("tensor {} has a negative length", Printable(name));
    tensor.add_shape(length);
    count *= length;
  }
  if (begin > end || end > data.size() || count * sizeof(float) != end - begin) {
    throw InvalidInput("tensor {} does not lie within the file", Printable(name));
  }
  tensor.mutable_values()->Resize(count, 0);
  std::ranges::copy(data.substr(begin, end - begin),
                    reinterpret_cast<char*>(tensor.mutable_values()->mutable_data()));
  return tensor;
}

}  // namespace

std::vector<v1::Tensor> ParseSafetensors(std::string_view bytes) {
  uint64_t header_bytes = 0;
  if (bytes.size() < sizeof header_bytes) throw InvalidInput("not a safetensors file");
  std::memcpy(&header_bytes, bytes.data(), sizeof header_bytes);
  bytes.remove_prefix(sizeof header_bytes);
  if (header_bytes > bytes.size()) throw InvalidInput("not a safetensors file, or one cut short");

  std::vector<v1::Tensor> tensors;
  try {
    const auto header = nlohmann::json::parse(bytes.substr(0, header_bytes));
    for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
      if (name == "__metadata__" || entry.at("dtype") != "F32") continue;
      tensors.push_back(TensorAt(name, entry, bytes.substr(header_bytes)));
    }
  } catch (const nlohmann::json::exception& error) {
    throw InvalidInput("the safetensors header is damaged ({})", Printable(error.what()));
  }
  return tensors;
}

}  // namespace semscene
