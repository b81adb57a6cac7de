#include "core/image/jpeg/mcu_reader.h"

namespace semscene {

McuReader::McuReader(const jpeg_decompress_struct& info)
    : info_(&info), data_(info, size_t{info.MCUs_per_row} * info.MCU_rows_in_scan) {
  for (int i = 0; i < info.comps_in_scan; ++i) {
    // libjpeg has checked these numbers.
    const int dc = info.cur_comp_info[i]->dc_tbl_no;
    const int ac = info.cur_comp_info[i]->ac_tbl_no;
    if (!dc_tables_[dc]) dc_tables_[dc] = std::make_unique<HuffmanTable>(info.dc_huff_tbl_ptrs[dc]);
    if (!ac_tables_[ac]) ac_tables_[ac] = std::make_unique<HuffmanTable>(info.ac_huff_tbl_ptrs[ac]);
  }
}

void McuReader::Read(JBLOCKROW* blocks) {
  data_.ReadMcu([&](ScanBits& bits, bool restarted) {
    if (restarted) last_dc_ = {};
    for (int i = 0; i < info_->blocks_in_MCU; ++i) {
      const int member = info_->MCU_membership[i];
      const jpeg_component_info& component = *info_->cur_comp_info[member];
      JCOEF* block = *blocks[i];
      block[0] = last_dc_[member] += dc_tables_[component.dc_tbl_no]->ReadDc(bits);
      ac_tables_[component.ac_tbl_no]->ReadAc(bits, block);
    }
  });
}

}  // namespace semscene
