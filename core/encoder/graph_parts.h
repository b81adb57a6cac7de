// Shorthand for building OpenVINO graphs.
#pragma once

#include <memory>
#include <openvino/core/model.hpp>
#include <openvino/opsets/opset13.hpp>
#include <span>
#include <utility>
#include <vector>

namespace semscene::graph {

namespace op = ov::opset13;
using Value = ov::Output<ov::Node>;

template <typename Op, typename... Args>
Value Make(Args&&... args) {
  return std::make_shared<Op>(std::forward<Args>(args)...);
}

inline Value Floats(const ov::Shape& shape, std::span<const float> values) {
  return Make<op::Constant>(ov::element::f32, shape, values.data());
}

inline Value Scalar(float value) { return Floats({}, {&value, 1}); }

inline Value Integers(const std::vector<int64_t>& values) {
  return Make<op::Constant>(ov::element::i64, ov::Shape{values.size()}, values);
}

// For broadcasting over a [1, channels, rows, cols] map.
inline Value PerChannel(std::span<const float> values) {
  return Floats({1, values.size(), 1, 1}, values);
}

inline std::shared_ptr<op::Parameter> PixelInput(size_t rows, size_t cols) {
  return std::make_shared<op::Parameter>(ov::element::u8, ov::Shape{1, rows, cols, 3});
}

// The pixels as an f32 map, still from 0 to 255.
inline Value AsMap(const Value& pixels) {
  return Make<op::Convert>(Make<op::Transpose>(pixels, Integers({0, 3, 1, 2})), ov::element::f32);
}

// The same, less `mean` and over `deviation`, which are on that scale too.
inline Value Standardised(const Value& pixels, std::span<const float> mean,
                          std::span<const float> deviation) {
  return Make<op::Divide>(Make<op::Subtract>(AsMap(pixels), PerChannel(mean)),
                          PerChannel(deviation));
}

inline Value Reshaped(const Value& x, const std::vector<int64_t>& shape) {
  return Make<op::Reshape>(x, Integers(shape), false);
}

inline Value Transposed(const Value& x, const std::vector<int64_t>& order) {
  return Make<op::Transpose>(x, Integers(order));
}

}  // namespace semscene::graph
