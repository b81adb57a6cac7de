#include "trainer/fit/moments.h"

#include <algorithm>
#include <cmath>

namespace semscene {

void ChannelMoments::Add(std::span<const float> values) {
  if (values.empty()) return;
  const size_t samples = values.size() / sums_.size();
  for (size_t channel = 0; channel < sums_.size(); ++channel) {
    double sum = 0;
    double squares = 0;
    for (const double value : values.subspan(channel * samples, samples)) {
      sum += value;
      squares += value * value;
    }
    sums_[channel] += sum;
    squares_[channel] += squares;
  }
  count_ += samples;
}

double ChannelMoments::Variance(size_t channel) const {
  return std::max(squares_[channel] / count_ - Mean(channel) * Mean(channel), 0.0);
}

std::vector<double> ChannelMoments::Spreads() const {
  std::vector<double> spreads(sums_.size());
  double typical = 0;
  for (size_t channel = 0; channel < spreads.size(); ++channel) {
    spreads[channel] = std::sqrt(Variance(channel));
    typical += spreads[channel] / spreads.size();
  }
  for (double& spread : spreads) spread = std::hypot(spread, 0.3 * typical, 1e-6);
  return spreads;
}

}  // namespace semscene
