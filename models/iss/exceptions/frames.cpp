#include "models/iss/exceptions/frames.h"

#include <algorithm>
#include <array>
#include <span>

namespace spillway::iss {
namespace {

constexpr uint32_t basic_frame_bytes = 0x20;
constexpr uint32_t fp_frame_bytes = 0x68;
constexpr uint32_t fpscr_offset = 0x60;
constexpr uint32_t xpsr_realigned = 1U << 9;
constexpr uint32_t ccr_stkalign = 1U << 9;
constexpr uint32_t fpccr_user = 1U << 1;
constexpr uint32_t fpccr_thread = 1U << 3;
// They are followed by the xPSR.
constexpr std::array<unsigned, 7> stacked_registers{0, 1, 2, 3, 12, lr_index, pc_index};

bool store_words(Core& core, uint32_t address, std::span<const uint32_t> words) {
  return std::ranges::all_of(words, [&](uint32_t word) {
    address += 4;
    return core.store(address - 4, word);
  });
}

bool load_words(Core& core, uint32_t address, std::span<uint32_t> words) {
  for (uint32_t& word : words) {
    const std::optional<uint32_t> loaded = core.load(address);
    if (!loaded) {
      return false;
    }
    word = *loaded;
    address += 4;
  }
  return true;
}

// S0 to S15 and the FPSCR move as a list of 17 words does.
void spend_on_fp_registers(Core& core) {
  const int words_per_cycle = core.cycle_table().words_per_cycle;
  core.spend((17 + words_per_cycle - 1) / words_per_cycle);
}

bool push_fp_registers(Core& core, uint32_t frame) {
  State& state = core.state();
  if ((state.fpccr & fpccr_lspen) != 0) {
    // The room is only kept, and the core fills it if the handler uses the FPU.
    state.fpcar = frame + basic_frame_bytes;
    state.fpccr = (state.fpccr & ~(fpccr_user | fpccr_thread)) | fpccr_lspact |
                  (state.privileged() ? 0 : fpccr_user) | (state.exception == 0 ? fpccr_thread : 0);
    return true;
  }
  spend_on_fp_registers(core);
  return store_words(core, frame + basic_frame_bytes, {state.s.data(), 16}) &&
         core.store(frame + fpscr_offset, state.fpscr);
}

bool pop_fp_registers(Core& core, uint32_t frame) {
  State& state = core.state();
  if ((state.fpccr & fpccr_lspact) != 0) {
    state.fpccr &= ~fpccr_lspact;  // They were never saved, so they have not changed.
    return true;
  }
  spend_on_fp_registers(core);
  return load_words(core, frame + basic_frame_bytes, {state.s.data(), 16}) &&
         load_words(core, frame + fpscr_offset, {&state.fpscr, 1});
}

}  // namespace

bool ExcReturn::is_valid(const Features& features) const {
  // An ARMv8-M program has one security state here, so the bits that name the states are ignored.
  const bool is_v8m = features.architecture == Architecture::v8m_main;
  const uint32_t fixed = (is_v8m ? bits | 0x41 : bits) & ~0x1cU;
  return fixed == 0xffffffe1 && (to_thread() || !to_process_stack()) &&
         (!has_fp_frame() || features.fpu != Fpu::none);
}

uint32_t next_frame_address(const State& state) {
  const bool has_fp = (state.control & control_fpca) != 0;
  const uint32_t frame = state.r[sp_index] - (has_fp ? fp_frame_bytes : basic_frame_bytes);
  return frame & (has_fp || (state.ccr & ccr_stkalign) != 0 ? ~7U : ~3U);
}

std::optional<ExcReturn> push_frame(Core& core) {
  State& state = core.state();
  const bool has_fp = (state.control & control_fpca) != 0;
  const uint32_t frame = next_frame_address(state);
  std::array<uint32_t, 8> words{};
  std::ranges::transform(stacked_registers, words.begin(),
                         [&state](unsigned index) { return state.r[index]; });
  words[7] = state.xpsr() | (((state.r[sp_index] ^ frame) & 4) != 0 ? xpsr_realigned : 0);

  state.r[sp_index] = frame;
  uint32_t& lowest = core.lowest_sp(state.on_process_stack());
  lowest = std::min(lowest, frame);
  if (!store_words(core, frame, words) || (has_fp && !push_fp_registers(core, frame))) {
    return std::nullopt;
  }
  return ExcReturn{0xffffffe1 | (has_fp ? 0U : 16U) | (state.exception == 0 ? 8U : 0U) |
                   (state.on_process_stack() ? 4U : 0U)};
}

bool pop_frame(Core& core, ExcReturn code) {
  State& state = core.state();
  const uint32_t frame = (code.to_process_stack() ? state.psp() : state.msp()) & ~3U;
  std::array<uint32_t, 8> words{};
  if (!load_words(core, frame, words) || (code.has_fp_frame() && !pop_fp_registers(core, frame))) {
    return false;
  }
  for (size_t index = 0; index < stacked_registers.size(); ++index) {
    state.r[stacked_registers[index]] = words[index];
  }
  state.r[pc_index] &= ~1U;
  state.set_xpsr(words[7]);
  state.select_stack(code.to_process_stack());
  state.r[sp_index] = frame + (code.has_fp_frame() ? fp_frame_bytes : basic_frame_bytes);
  if ((words[7] & xpsr_realigned) != 0 &&
      (code.has_fp_frame() || (state.ccr & ccr_stkalign) != 0)) {
    state.r[sp_index] |= 4;
  }
  state.control = (state.control & ~control_fpca) | (code.has_fp_frame() ? control_fpca : 0);
  return true;
}

}  // namespace spillway::iss
