#include "core/encoder/onnx_file.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "onnx/tensors.pb.h"

namespace semscene {
namespace {

constexpr size_t kMaxOnnxBytes = size_t{1} << 30;

onnx::Model ParseOnnx(const std::string& bytes) {
  onnx::Model model;
  if (!model.ParseFromString(bytes) || model.graph().nodes().empty()) {
    throw InvalidInput("not an ONNX network, or one cut short");
  }
  return model;
}

void ForEachOutsideTensor(onnx::Graph& graph, const std::function<void(onnx::Tensor&)>& use) {
  const auto visit = [&](onnx::Tensor& tensor) {
    if (tensor.data_location() != 0) use(tensor);
  };
  std::ranges::for_each(*graph.mutable_initializers(), visit);
  for (onnx::Node& node : *graph.mutable_nodes()) {
    for (onnx::Attribute& attribute : *node.mutable_attributes()) {
      if (attribute.has_tensor()) visit(*attribute.mutable_tensor());
      if (attribute.has_graph()) ForEachOutsideTensor(*attribute.mutable_graph(), use);
    }
  }
}

}  // namespace

std::string ReadWholeOnnx(const std::filesystem::path& path) {
  onnx::Model model = ParseOnnx(ReadFile(path, kMaxOnnxBytes));
  std::map<std::filesystem::path, std::string> files;
  size_t total = 0;
  ForEachOutsideTensor(*model.mutable_graph(), [&](onnx::Tensor& tensor) {
    std::map<std::string, std::string> place;
    for (const onnx::Entry& entry : tensor.external_data()) place[entry.key()] = entry.value();
    const std::filesystem::path name = place["location"];
    if (name.is_absolute() || std::ranges::count(name, "..") > 0) {
      throw InvalidInput("it names weights outside its own folder, in {}", name.string());
    }
    Concerning("its weights in " + name.string(), [&] {
      if (!files.contains(name)) files[name] = ReadFile(path.parent_path() / name, kMaxOnnxBytes);
      const std::string& file = files[name];
      const size_t offset = std::strtoull(place["offset"].c_str(), nullptr, 10);
      const size_t length = place.contains("length")
                                ? std::strtoull(place["length"].c_str(), nullptr, 10)
                                : file.size() - offset;
      if (offset > file.size() || length > file.size() - offset) {
        throw InvalidInput("the file is cut short");
      }
      total += length;
      if (total > kMaxOnnxBytes) throw InvalidInput("they are larger than the limit of 1 GB");
      tensor.set_raw_data(file.substr(offset, length));
    });
    tensor.clear_external_data();
    tensor.clear_data_location();
  });
  return model.SerializeAsString();
}

void CheckOnnxIsWhole(const std::string& bytes) {
  ForEachOutsideTensor(*ParseOnnx(bytes).mutable_graph(), [](const onnx::Tensor&) {
    throw InvalidInput("its network names weights in another file");
  });
}

}  // namespace semscene
