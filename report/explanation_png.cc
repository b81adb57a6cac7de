#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "core/image/encode.h"
#include "report/canvas.h"
#include "report/explanation.h"
#include "report/explanation_parts.h"
#include "report/overlay.h"
#include "report/thumbnail.h"

namespace semscene {
namespace {

// In points. The sheet is cut off below the longer of its two columns.
constexpr Size kSheet{1090, 1100};
constexpr float kEdge = 28;
constexpr Size kPhotoBox{600, 450};
constexpr float kScoresLeft = kEdge + kPhotoBox.width + 36;
constexpr float kScoresRight = kSheet.width - kEdge;
constexpr float kNameWidth = 140;
constexpr float kTrackLeft = kScoresLeft + kNameWidth + 8;
constexpr float kTrackWidth = kScoresRight - kTrackLeft - 66;
constexpr float kLine = 27;

constexpr Colour kInk{23, 27, 34};
constexpr Colour kSoft{91, 100, 114};
constexpr Colour kFaint{169, 177, 189};
constexpr Colour kWell{238, 240, 243};
constexpr Colour kFor{11, 122, 107};
constexpr Colour kAgainst{194, 72, 29};
constexpr TextStyle kPlain{14, kInk};
constexpr TextStyle kStrong{14, kInk, true};
constexpr TextStyle kNote{13, kSoft};
constexpr TextStyle kTitle{17, kInk, true};

void WriteWithin(Canvas& canvas, std::string_view text, const Box& line, const TextStyle& style) {
  canvas.Write(Shortened(text, line.width, style), line.left, line.top + line.height / 2, style);
}

// Lays out at most five lines of `texts` under the photo, each with `padding` beside it, and has
// draw(i, box, text) draw each. Gives the bottom.
float Flow(Canvas& canvas, const std::vector<std::string>& texts, const TextStyle& style,
           float padding, float top, const auto& draw) {
  constexpr int kLines = 5;
  Box box{kEdge, top, 0, kLine - 5};
  for (size_t i = 0, lines = 1; i < texts.size(); ++i) {
    const std::string text = Shortened(texts[i], kPhotoBox.width - padding, style);
    box.width = TextWidth(text, style) + padding;
    if (i > 0 && box.left + box.width > kEdge + kPhotoBox.width) {
      box.left = kEdge;
      box.top += kLine;
      if (++lines > kLines) {
        canvas.Write(fmt::format("and {} more", texts.size() - i), kEdge, box.top + 11, kNote);
        break;
      }
    }
    draw(i, box, text);
    box.left += box.width + 6;
  }
  return texts.empty() ? top : box.top + kLine + 4;
}

// The photo with its overlay, legend and relations. Gives the bottom.
float DrawPhoto(Canvas& canvas, std::string_view image, const v1::ClassifyResponse& response,
                float top) {
  const Size box{kPhotoBox.width * Canvas::kScale, kPhotoBox.height * Canvas::kScale};
  Image photo = Thumbnail(image, box);
  photo = Scaled(photo, Fitted(photo.size, box));
  Overlay(response.concept_map(), photo);
  const float height = 1.0F * photo.size.height / Canvas::kScale;
  if (photo.size.width < box.width) canvas.Fill({kEdge, top, kPhotoBox.width, height}, 10, kWell);
  canvas.Paste(photo, kEdge + (box.width - photo.size.width) / 2.0F / Canvas::kScale, top,
               photo.size.width < box.width ? 0.5F : 10);

  const std::vector<v1::ConceptShare> concepts = VisibleConcepts(response.explanation());
  std::vector<std::string> legend;
  legend.reserve(concepts.size());
  for (const v1::ConceptShare& found : concepts) {
    legend.push_back(fmt::format("{} {:.0f}%", found.name(), 100 * found.share()));
  }
  top = Flow(canvas, legend, kPlain, 30, top + height + 14, [&](size_t i, Box at, auto& text) {
    canvas.Fill({at.left, at.top + 5, 12, 12}, 3,
                ConceptColour(concepts[i].name(), response.concept_map()));
    canvas.Write(text, at.left + 18, at.top + at.height / 2, kPlain);
  });
  const auto& relations = response.explanation().relations();
  return Flow(canvas, {relations.begin(), relations.end()}, kNote, 20, top,
              [&](size_t /*i*/, Box at, auto& text) {
                canvas.Fill(at, at.height / 2, kWell);
                canvas.Write(text, at.left + 10, at.top + at.height / 2, {kNote.size, kInk});
              });
}

struct Bar {
  float from = 0;  // Along the track, 0 to 1.
  float to = 0;
  float thickness = 0;
  Colour colour{};
};

void DrawBar(Canvas& canvas, const Bar& bar, float top) {
  canvas.Fill(
      {kTrackLeft + kTrackWidth * std::min(bar.from, bar.to), top + (kLine - bar.thickness) / 2,
       std::max(2.0F, kTrackWidth * std::abs(bar.to - bar.from)), bar.thickness},
      4, bar.colour);
}

void DrawRow(Canvas& canvas, std::string_view name, const Bar& bar, std::string_view value,
             const TextStyle& style, float top) {
  WriteWithin(canvas, name, {kScoresLeft, top, kNameWidth, kLine}, style);
  DrawBar(canvas, bar, top);
  canvas.Write(value, kScoresRight - TextWidth(value, style), top + kLine / 2, style);
}

float DrawProbabilities(Canvas& canvas, const v1::ClassifyResponse& response, float top) {
  const bool known = response.label() != kNoneLabel;
  const std::string confidence = known ? Chance(response.confidence()) : "";
  const TextStyle accent{22, kFor, true};
  const float confidence_left = kScoresRight - TextWidth(confidence, accent);
  canvas.Write(confidence, confidence_left, top + 25, accent);
  WriteWithin(canvas, known ? response.label() : "None of these",
              {kScoresLeft, top, confidence_left - kScoresLeft - 10, 40}, {36, kInk, true});
  top += 54;
  for (const int id : LeadingClasses(response)) {
    const v1::ClassScore& score = response.classes(id);
    const bool chosen = score.name() == response.label();
    DrawBar(canvas, {0, 1, 8, kWell}, top);
    DrawRow(canvas, score.name(), {0, score.probability(), 8, chosen ? kFor : kFaint},
            Chance(score.probability()), chosen ? kStrong : kPlain, top);
    top += kLine;
  }
  return top;
}

// Each part's bar starts where the one before ends, so that together they reach the margin.
float DrawMargin(Canvas& canvas, const v1::Explanation& explanation, float top) {
  const Box line{kScoresLeft, top, kScoresRight - kScoresLeft, kLine};
  WriteWithin(canvas,
              fmt::format("Why {} and not {}", explanation.top_class(), explanation.runner_up()),
              line, kTitle);
  top += kLine + 6;

  const std::array<double, 4> parts = PartValues(explanation.margin());
  std::array<double, 5> ends{};
  std::partial_sum(parts.begin(), parts.end(), ends.begin() + 1);
  const auto range = std::ranges::minmax(ends);
  const auto place = [&](double value) -> float {
    return (value - range.min) / std::max(range.max - range.min, 1e-9);
  };
  canvas.Fill({kTrackLeft + kTrackWidth * place(0) - 0.5F, top, 1, 5 * kLine}, 0.5F, kFaint, 0.6F);
  for (size_t i = 0; i < parts.size(); ++i, top += kLine) {
    DrawRow(canvas, kPartNames[i],
            {place(ends[i]), place(ends[i + 1]), 14, parts[i] < 0 ? kAgainst : kFor},
            fmt::format("{:+.2f}", parts[i]), kPlain, top);
  }
  DrawRow(canvas, "Margin", {place(0), place(ends.back()), 14, kInk},
          fmt::format("{:+.2f}", ends.back()), kStrong, top);
  return top + kLine;
}

}  // namespace

std::string ExplanationPng(std::string_view name, std::string_view image,
                           const v1::ClassifyResponse& response) {
  Canvas canvas(kSheet, {255, 255, 255});
  const std::string model =
      Shortened(fmt::format("Model {} · {}", response.model(), response.model_version()),
                kScoresRight - kScoresLeft, kNote);
  WriteWithin(canvas, name, {kEdge, 20, kPhotoBox.width, kLine}, kTitle);
  canvas.Write(model, kScoresRight - TextWidth(model, kNote), 20 + kLine / 2, kNote);

  constexpr float kTop = 58;
  const float left_bottom = DrawPhoto(canvas, image, response, kTop);
  const float right_bottom =
      DrawMargin(canvas, response.explanation(), DrawProbabilities(canvas, response, kTop) + 22);
  return EncodePng(std::move(canvas).Finish(std::max(left_bottom, right_bottom) + 18));
}

}  // namespace semscene
