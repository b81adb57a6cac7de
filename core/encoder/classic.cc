#include "core/encoder/classic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/error.h"

namespace semscene {
namespace {

class ClassicEncoder final : public Encoder {
 public:
  static constexpr int kSide = 256;

  const FeatureLayout& layout() const override { return layout_; }

  const Features& Encode(const Image& image) override {
    Image square = Resize(image, {kSide, kSide});
    const cv::Mat rgb(kSide, kSide, CV_8UC3, square.pixels.data());
    features_ = {.maps = {std::vector<float>(layout_.maps[0].size())}};
    AddColour(rgb);
    AddTexture(rgb);
    return features_;
  }

 private:
  static constexpr int kBlock = 8;
  static constexpr int kGrid = kSide / kBlock;
  static constexpr int kHues = 8;
  static constexpr int kShades = 3;  // Of saturation, and of value.
  static constexpr int kBins = kHues * kShades * kShades;
  static constexpr int kLevels = 5;
  static constexpr int kBands = 3 * kLevels;

  cv::Mat Plane(int channel) {
    return {kGrid, kGrid, CV_32F, &features_.maps[0][channel * kGrid * kGrid]};
  }

  // The square root of each bin's share, so that a few full bins do not decide the distance.
  void AddColour(const cv::Mat& rgb) {
    cv::Mat3b hsv;
    cv::cvtColor(rgb, hsv, cv::COLOR_RGB2HSV_FULL);
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const cv::Vec3b& pixel = hsv(y, x);
        const int bin = (pixel[0] * kHues / 256 * kShades + pixel[1] * kShades / 256) * kShades +
                        pixel[2] * kShades / 256;
        features_.maps[0][(bin * kGrid + y / kBlock) * kGrid + x / kBlock] +=
            1.0F / kBlock / kBlock;
      }
    }
    for (int bin = 0; bin < kBins; ++bin) {
      features_.embedding.push_back(std::sqrt(cv::mean(Plane(bin))[0]));
    }
  }

  // For each detail band of a Haar transform, the logarithms of its magnitudes' mean and spread.
  void AddTexture(const cv::Mat& rgb) {
    cv::Mat grey;
    cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
    cv::Mat1f smooth(grey);
    for (int level = 0; level < kLevels; ++level) {
      const std::array<cv::Mat1f, 4> bands = HaarStep(smooth);
      smooth = bands[3];
      for (int band = 0; band < 3; ++band) {
        const cv::Mat magnitude = cv::abs(bands[band]);
        cv::Scalar mean;
        cv::Scalar spread;
        cv::meanStdDev(magnitude, mean, spread);
        features_.embedding.push_back(std::log1p(mean[0]));
        features_.embedding.push_back(std::log1p(spread[0]));
        cv::Mat plane = Plane(kBins + 3 * level + band);
        cv::resize(magnitude, plane, plane.size(), 0, 0, cv::INTER_AREA);
        cv::log(plane + 1, plane);
      }
    }
  }

  // The differences across, down and diagonally, then the means, all at half the size.
  static std::array<cv::Mat1f, 4> HaarStep(const cv::Mat1f& image) {
    std::array<cv::Mat1f, 4> bands;
    for (cv::Mat1f& band : bands) band.create(image.size() / 2);
    for (int y = 0; y < image.rows / 2; ++y) {
      for (int x = 0; x < image.cols / 2; ++x) {
        const float* top = &image(2 * y, 2 * x);
        const float* bottom = &image(2 * y + 1, 2 * x);
        bands[0](y, x) = (top[0] - top[1] + bottom[0] - bottom[1]) / 2;
        bands[1](y, x) = (top[0] + top[1] - bottom[0] - bottom[1]) / 2;
        bands[2](y, x) = (top[0] - top[1] - bottom[0] + bottom[1]) / 2;
        bands[3](y, x) = (top[0] + top[1] + bottom[0] + bottom[1]) / 4;
      }
    }
    return bands;
  }

  FeatureLayout layout_{.maps = {{kBins + kBands, kGrid, kGrid}},
                        .embedding = kBins + 2 * kBands,
                        .maps_in_visual = false};
  Features features_;
};

}  // namespace

v1::Encoder ClassicEncoderSpec() {
  v1::Encoder spec;
  spec.set_kind(v1::Encoder::CLASSIC);
  spec.set_side(ClassicEncoder::kSide);
  return spec;
}

Encoders ClassicEncoders(const v1::Encoder& spec, int count) {
  if (spec.side() != ClassicEncoder::kSide) throw InvalidInput("its input side is wrong");
  Encoders encoders(count);
  std::ranges::generate(encoders, [] { return std::make_unique<ClassicEncoder>(); });
  return encoders;
}

}  // namespace semscene
