#include "core/image/jpeg/scan_data.h"

#include <algorithm>
#include <span>

#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

// More than any MCU can take: 31 bits for each coefficient.
constexpr size_t kScanPadding = D_MAX_BLOCKS_IN_MCU * DCTSIZE2 * 4 + 32;

// Where the code is of a marker that starts at `at`: any number of 0xff may come before it.
size_t MarkerCodeAt(std::string_view bytes, size_t at) {
  return bytes.find_first_not_of('\xff', at);
}

// Whether a long run of zero bits is implausible. It is plausible only if it codes flat blocks:
// when the all-zero code of each AC table is "end of block".
bool ForbidsZeroRuns(const jpeg_decompress_struct& info) {
  if (info.progressive_mode != 0) return false;
  return std::ranges::any_of(
      std::span(info.cur_comp_info, info.comps_in_scan), [&](const jpeg_component_info* component) {
        const size_t index = component->ac_tbl_no;
        return index < NUM_HUFF_TBLS && info.ac_huff_tbl_ptrs[index] != nullptr &&
               info.ac_huff_tbl_ptrs[index]->huffval[0] != 0;
      });
}

}  // namespace

ScanData::ScanData(const jpeg_decompress_struct& info, size_t mcus)
    : rest_(UnreadBytes(info)),
      mcus_(mcus),
      restart_interval_(info.restart_interval > 0 ? info.restart_interval : mcus),
      progressive_(info.progressive_mode != 0),
      forbids_zero_runs_(ForbidsZeroRuns(info)),
      interval_(kScanPadding),
      bits_(interval_.data()) {}

void ScanData::LoadInterval() {
  if (done_ > 0) {
    const size_t code = MarkerCodeAt(rest_, 0);
    if (code == std::string_view::npos ||
        Unsigned(rest_)[code] != JPEG_RST0 + (done_ / restart_interval_ - 1) % 8) {
      throw EndedEarly();
    }
    rest_.remove_prefix(code + 1);
  }
  interval_.clear();
  interval_.reserve(rest_.size() + kScanPadding);
  while (true) {
    const size_t plain = std::min(rest_.find('\xff'), rest_.size());
    const size_t code = MarkerCodeAt(rest_, plain);
    const bool stuffed = code != std::string_view::npos && rest_[code] == 0;
    interval_.insert(interval_.end(), Unsigned(rest_), Unsigned(rest_) + plain + (stuffed ? 1 : 0));
    rest_.remove_prefix(stuffed ? code + 1 : plain);
    if (!stuffed) break;
  }
  const size_t zero_run_offset =
      forbids_zero_runs_
          ? FindLongZeroRun({reinterpret_cast<const char*>(interval_.data()), interval_.size()})
          : std::string_view::npos;
  has_zero_run_ = zero_run_offset != std::string_view::npos;
  // The run may be padding after the last MCU, whose final bytes may be zero too.
  interval_bits_ = 8 * (has_zero_run_ ? zero_run_offset + 4 : interval_.size());
  interval_.resize(interval_.size() + kScanPadding);
  bits_ = ScanBits(interval_.data());
  next_restart_ += restart_interval_;
}

Error ScanData::EndedEarly() const {
  if (has_zero_run_) return MakeZeroFilledError("JPEG");
  if (MarkerCodeAt(rest_, 0) != std::string_view::npos) {
    return Undecodable("JPEG", fmt::format("a scan's data breaks off at {}%", 100 * done_ / mcus_));
  }
  if (progressive_) return CutShort("JPEG");
  return InvalidInput("the JPEG ends after {}% of its rows; the file was probably cut short",
                      100 * done_ / mcus_);
}

size_t ScanLength(std::string_view bytes) {
  for (size_t at = bytes.find('\xff'); at != std::string_view::npos;) {
    const size_t code = MarkerCodeAt(bytes, at);
    if (code == std::string_view::npos) break;
    if (bytes[code] != 0 && (bytes[code] & 0xf8) != JPEG_RST0) return at;
    at = bytes.find('\xff', code);
  }
  return bytes.size();
}

}  // namespace semscene
