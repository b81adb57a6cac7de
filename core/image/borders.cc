#include "core/image/borders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <vector>

namespace semscene {
namespace {

using Rgb = std::array<uint8_t, 3>;

// A pixel whose channels are all this near to the border's color is part of the border.
constexpr int kBorderTolerance = 12;
// The fraction of an outermost line that must have that color. The rest allows for dust and text.
constexpr double kMinUniformFraction = 0.9;
// A line with more than this fraction of other pixels is not empty.
constexpr double kMaxSpeckFraction = 0.03;
// The fraction of all non-border pixels that the content must hold.
constexpr double kMinContentFraction = 0.75;
// The contrast that marks the content's edge, above that of JPEG ringing.
constexpr int kMinEdgeContrast = 24;
// Fractions of an edge that must be sharp and on one line: for two edges, or for a single one.
constexpr double kStraightFraction = 0.6;
constexpr double kVeryStraightFraction = 0.9;
// A print may lie this far from square on a scanner: 5 degrees.
constexpr double kMaxEdgeSlope = 0.09;
// Thinner borders do not affect the result, and are left.
constexpr double kMaxContentAreaFraction = 0.92;
// Bars drawn by a program are flat to within this, where sky and snow are not.
constexpr int kFlatTolerance = 3;
// Height over width. No camera's usual shape is taller than 16:9.
constexpr double kMinPhoneScreenAspectRatio = 1.9;
constexpr int kMinContentLength = 12;
constexpr int kMaxNestedBorders = 3;

enum Side : uint8_t { kLeftSide, kRightSide, kTopSide, kBottomSide };
constexpr std::array kSides = {kLeftSide, kRightSide, kTopSide, kBottomSide};

int GetColorDistance(const uint8_t* lhs, const uint8_t* rhs) {
  return std::max(
      {std::abs(lhs[0] - rhs[0]), std::abs(lhs[1] - rhs[1]), std::abs(lhs[2] - rhs[2])});
}

// A rectangle of an image as seen from one side: `position` runs along that side, and `depth`
// inward from it. A negative depth is outside the rectangle.
class SideView {
 public:
  SideView(const Image& image, const Rect& rect, Side side) {
    const ptrdiff_t stride = ptrdiff_t{3} * image.size.width;
    const bool is_vertical = side < kTopSide;
    length_ = is_vertical ? rect.size.height : rect.size.width;
    extent_ = is_vertical ? rect.size.width : rect.size.height;
    position_step_ = is_vertical ? stride : 3;
    depth_step_ = is_vertical ? 3 : stride;
    origin_ = &image.pixels[rect.top * stride + ptrdiff_t{3} * rect.left];
    if (side == kRightSide || side == kBottomSide) {
      origin_ += (extent_ - 1) * depth_step_;
      depth_step_ = -depth_step_;
    }
  }

  int length() const { return length_; }
  int extent() const { return extent_; }
  const uint8_t* at(int position, int depth) const {
    return origin_ + position * position_step_ + depth * depth_step_;
  }

  int CountPixelsUnlike(const Rgb& color, int depth, int tolerance = kBorderTolerance) const {
    int count = 0;
    for (int position = 0; position < length_; ++position) {
      if (GetColorDistance(at(position, depth), color.data()) > tolerance) ++count;
    }
    return count;
  }

 private:
  const uint8_t* origin_;
  ptrdiff_t position_step_;
  ptrdiff_t depth_step_;
  int length_;
  int extent_;
};

// The distance from each side of `outer` to that side of `inner`.
std::array<int, 4> GetMargins(const Rect& outer, const Rect& inner) {
  return {inner.left - outer.left, outer.right() - inner.right(), inner.top - outer.top,
          outer.bottom() - inner.bottom()};
}

Rect InsetRect(const Rect& rect, const std::array<int, 4>& margins) {
  return {rect.left + margins[kLeftSide],
          rect.top + margins[kTopSide],
          {rect.size.width - margins[kLeftSide] - margins[kRightSide],
           rect.size.height - margins[kTopSide] - margins[kBottomSide]}};
}

// The color of the side's outermost line, if it has only one.
std::optional<Rgb> FindLineColor(const SideView& view) {
  constexpr int kSampleCount = 9;
  const auto get_sample = [&](int i) {
    return view.at((2 * i + 1) * view.length() / (2 * kSampleCount), 0);
  };
  // Dust or text on two samples makes four steps.
  int step_count = 0;
  for (int i = 1; i < kSampleCount; ++i) {
    if (GetColorDistance(get_sample(i - 1), get_sample(i)) > kBorderTolerance) ++step_count;
  }
  if (step_count > 4) return {};

  Rgb color;
  for (size_t c = 0; c < color.size(); ++c) {
    std::array<uint8_t, kSampleCount> samples;
    for (int i = 0; i < kSampleCount; ++i) samples[i] = get_sample(i)[c];
    std::ranges::sort(samples);
    color[c] = samples[kSampleCount / 2];
  }
  int allowance = (1 - kMinUniformFraction) * view.length();
  for (int position = 0; position < view.length(); ++position) {
    if (GetColorDistance(view.at(position, 0), color.data()) > kBorderTolerance && --allowance < 0)
      return {};
  }
  return color;
}

// Shrinks `rect`, between `side` and its opposite, to the run of nonempty lines with the most
// content. That passes over a status bar or a caption. False if no run has most of the content.
bool SelectContentLines(const Image& image, const Rgb& color, Side side, Rect& rect) {
  const SideView view(image, rect, side);
  struct Run {
    int begin = 0;
    int end = 0;
    int pixel_count = 0;
  } best, current;
  int total_count = 0;
  for (int depth = 0; depth < view.extent(); ++depth) {
    const int count = view.CountPixelsUnlike(color, depth);
    total_count += count;
    current = count > kMaxSpeckFraction * view.length()
                  ? Run{current.begin, depth + 1, current.pixel_count + count}
                  : Run{depth + 1, depth + 1, 0};
    if (current.pixel_count > best.pixel_count) best = current;
  }
  std::array<int, 4> margins{};
  margins[side] = best.begin;
  margins[side + 1] = view.extent() - best.end;
  rect = InsetRect(rect, margins);
  return best.end - best.begin >= kMinContentLength &&
         best.pixel_count >= kMinContentFraction * total_count;
}

struct Edge {
  // The fraction of the side on which the edge is sharp and follows one line.
  double straight_fraction = 0;
  // The depth from which all of that side is content.
  int depth = 0;
};

// Fits a line to the first content pixels, by a Hough transform.
Edge FitEdge(const SideView& view, const Rgb& color, int margin) {
  const int max_depth = std::min<int>(view.extent() / 2, 10 + kMaxEdgeSlope * view.length());
  const auto get_contrast = [&](int position, int depth) {
    return GetColorDistance(view.at(position, std::max(depth, -margin)), color.data());
  };
  std::vector<std::pair<int, int>> points;
  for (int position = 0; position < view.length(); ++position) {
    for (int depth = 0; depth < max_depth; ++depth) {
      if (get_contrast(position, depth) <= kMinEdgeContrast) continue;
      // A sky fades into the land, but a border keeps its color up to the edge.
      if (3 * get_contrast(position, depth - 2) <= get_contrast(position, depth + 1)) {
        points.emplace_back(position, depth);
      }
      break;
    }
  }

  Edge best;
  const int max_rise = kMaxEdgeSlope * view.length();
  std::vector<int> votes;
  // The rise over the whole side goes 0, 1, -1, 2, and so on, so that a tie favors no slope.
  for (int i = 0; i <= 2 * max_rise; ++i) {
    const int rise = i % 2 == 1 ? (i + 1) / 2 : -i / 2;
    votes.assign(max_depth + max_rise + 2, 0);
    for (const auto& [position, depth] : points) {
      // The depth of the line through this point at its deeper end.
      ++votes[depth +
              std::abs(rise) * (rise > 0 ? view.length() - position : position) / view.length()];
    }
    for (size_t depth = 0; depth + 1 < votes.size(); ++depth) {
      const double fraction = 1.0 * (votes[depth] + votes[depth + 1]) / view.length();
      if (fraction > best.straight_fraction + (rise == 0 ? 0 : 0.02)) {
        best = {fraction, static_cast<int>(votes[depth + 1] > votes[depth] ? depth + 1 : depth)};
      }
    }
  }
  best.depth = std::min(best.depth, view.extent() / 3);
  return best;
}

// Whether most of a band of `thickness` lines has exactly `color`.
bool IsFlatBand(const SideView& view, const Rgb& color, int thickness) {
  int count = 0;
  for (int depth = 0; depth < thickness; ++depth) {
    count += view.CountPixelsUnlike(color, depth, kFlatTolerance);
  }
  return 4 * count <= thickness * view.length();
}

// Whether bands above and below, with none at the sides, are bars. May correct their `margins`.
bool ValidateLetterbox(const Image& image, const Rect& outer, const Rgb& color,
                       bool is_phone_screen, const std::array<double, 4>& straightness,
                       std::array<int, 4>& margins) {
  for (const Side side : {kTopSide, kBottomSide}) {
    if (!IsFlatBand(SideView(image, outer, side), color, margins[side])) return false;
  }
  if (std::min(straightness[kTopSide], straightness[kBottomSide]) >= kStraightFraction) return true;
  const bool is_top_straight = straightness[kTopSide] > straightness[kBottomSide];
  const Side straight = is_top_straight ? kTopSide : kBottomSide;
  const Side other = is_top_straight ? kBottomSide : kTopSide;
  // A bright band above a level horizon is a sky.
  if (straightness[straight] < kVeryStraightFraction ||
      (is_top_straight && std::ranges::max(color) > kBorderTolerance)) {
    return false;
  }
  if (margins[other] < margins[straight]) return is_phone_screen;
  // The photo's own edge has the color of its bars, which are taken to be equally thick.
  margins[other] = margins[straight];
  return true;
}

std::optional<Rect> RemoveBorder(const Image& image, const Rect& outer, const Rgb& color,
                                 bool is_phone_screen) {
  Rect rect = outer;
  for (const Side side : {kTopSide, kLeftSide, kTopSide}) {
    if (!SelectContentLines(image, color, side, rect)) return std::nullopt;
  }
  std::array<int, 4> margins = GetMargins(outer, rect);
  std::array<double, 4> straightness{};
  for (const Side side : kSides) {
    if (margins[side] == 0) continue;
    const Edge edge = FitEdge(SideView(image, rect, side), color, margins[side]);
    straightness[side] = edge.straight_fraction;
    if (edge.straight_fraction >= kStraightFraction) margins[side] += edge.depth;
  }

  // A single band at the side could be a wall, or the sky of a photo that lies on its side.
  const auto is_padding = [&](Side side) {
    const auto [min_channel, max_channel] = std::ranges::minmax(color);
    return straightness[side] >= kVeryStraightFraction &&
           max_channel - min_channel <= kBorderTolerance &&
           IsFlatBand(SideView(image, outer, side), color, margins[side]);
  };
  const auto straight_count = std::ranges::count_if(
      straightness, [](double fraction) { return fraction >= kStraightFraction; });
  const bool is_border =
      margins[kLeftSide] == 0 && margins[kRightSide] == 0
          ? ValidateLetterbox(image, outer, color, is_phone_screen, straightness, margins)
          : straight_count >= 2 || is_padding(kLeftSide) || is_padding(kRightSide);
  return is_border ? std::optional(InsetRect(outer, margins)) : std::nullopt;
}

std::optional<Rect> RemoveOuterBorder(const Image& image, const Rect& outer, bool is_phone_screen) {
  if (std::min(outer.size.width, outer.size.height) < 2 * kMinContentLength) return std::nullopt;
  std::optional<Rgb> tried_color;
  for (const Side side : kSides) {
    const std::optional<Rgb> color = FindLineColor(SideView(image, outer, side));
    if (!color || color == tried_color) continue;
    // Bars above and below; either may start with a line of text.
    if (const SideView opposite(image, outer, side == kTopSide ? kBottomSide : kTopSide);
        side >= kTopSide && !is_phone_screen &&
        2 * opposite.CountPixelsUnlike(*color, 0) > opposite.length()) {
      continue;
    }
    if (const auto rect = RemoveBorder(image, outer, *color, is_phone_screen)) return rect;
    tried_color = color;
  }
  return std::nullopt;
}

}  // namespace

Rect FindContentRect(const Image& image, Size full_size) {
  const bool is_phone_screen = full_size.height >= kMinPhoneScreenAspectRatio * full_size.width;
  const Rect whole{.size = image.size};
  Rect rect = whole;
  for (int i = 0; i < kMaxNestedBorders; ++i) {
    // The outermost line of a nested border may be mixed with the color around it.
    std::array<int, 4> insets = GetMargins(whole, rect);
    for (int& inset : insets) inset = std::min(inset, 1);
    const Rect outer = InsetRect(rect, insets);
    const std::optional<Rect> inner = RemoveOuterBorder(image, outer, is_phone_screen);
    if (!inner) break;
    rect = *inner;
  }
  return rect.size.area() > kMaxContentAreaFraction * image.size.area() ? whole : rect;
}

Rect RefineContentRect(const Image& image, const Rect& estimate, Size max_shift) {
  const Rect whole{.size = image.size};
  std::array<int, 4> margins = GetMargins(whole, estimate);
  for (const Side side : kSides) {
    if (margins[side] == 0) continue;
    const SideView view(image, estimate, side);
    const auto measure_step = [&](int depth) {
      int sum = 0;
      for (int position = 0; position < view.length(); ++position) {
        sum += GetColorDistance(view.at(position, depth - 1), view.at(position, depth));
      }
      return sum;
    };
    const int shift =
        std::min(side < kTopSide ? max_shift.width : max_shift.height, view.extent() / 2 - 2);
    if (shift <= 0) continue;
    int depth = std::ranges::max(std::views::iota(std::max(-shift, 1 - margins[side]), shift + 1),
                                 {}, measure_step);
    // The line after the step may be a mixture of border and content.
    if (2 * measure_step(depth + 1) > measure_step(depth)) ++depth;
    margins[side] += depth;
  }
  return InsetRect(whole, margins);
}

}  // namespace semscene
