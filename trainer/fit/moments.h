#pragma once

#include <span>
#include <vector>

namespace semscene {

// The running mean and spread of each of several channels.
class ChannelMoments {
 public:
  explicit ChannelMoments(size_t channels) : sums_(channels), squares_(channels) {}

  // `values` is [channel][sample], with any number of samples.
  void Add(std::span<const float> values);

  double Mean(size_t channel) const { return sums_[channel] / count_; }
  double Variance(size_t channel) const;

  // What to divide each channel by: its standard deviation, raised for channels that vary much
  // less than the others, whose noise would otherwise be blown up. Never 0.
  std::vector<double> Spreads() const;

 private:
  std::vector<double> sums_;
  std::vector<double> squares_;
  size_t count_ = 0;
};

}  // namespace semscene
