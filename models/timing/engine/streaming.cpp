#include "models/timing/engine/streaming.h"

#include <algorithm>
#include <cmath>

namespace spillway::inline hw {
namespace {

// A unit's window is this many taps each way, and a stream is this many bytes wide.
constexpr int64_t window_side = 3;
constexpr int64_t stream_bytes = 3;
// A 1x1 layer with this many input channels, and no offset to subtract from them, fills the whole
// width of the stream. A unit then takes up to `max_deep_batch` channels.
constexpr int64_t min_deep_channels = 32;
constexpr int64_t max_deep_batch = 128;

// Channels, kernels and batches are only ever split into equal parts. So a count with a large prime
// factor, such as 58, leaves most of the multipliers idle.
int64_t largest_divisor(int64_t count, int64_t limit) {
  int64_t divisor = std::max<int64_t>(std::min(count, limit), 1);
  while (count % divisor != 0) {
    --divisor;
  }
  return divisor;
}

double elements_in(const Operand& operand) {
  return static_cast<double>(operand.elements());
}

// What one unit takes on at a time.
struct UnitLoad {
  int64_t channels = 1;
  int64_t kernels = 1;
  int64_t bands = 1;  // A large window is cut into this many.
  int64_t values_per_cycle = 1;
};

UnitLoad unit_load(const NpuSpec& npu, const KernelCall& call, int64_t stride) {
  const Work& work = call.work;
  if (work.taps == 1) {
    const int64_t kernels = npu.rows * npu.cols / stream_bytes;
    const bool is_deep = !call.input_has_offset && work.depth >= min_deep_channels;
    return {is_deep ? max_deep_batch : kernels, kernels, 1, is_deep ? stream_bytes : 1};
  }
  // Values with their offset subtracted have 9 bits, and take two multipliers each. So does a
  // window of twice the usual width.
  const int64_t widths = ceil_div(ceil_div(work.taps / work.window_rows, stride), window_side);
  return {npu.cols, npu.cols / (call.input_has_offset ? 2 : 1) / (widths > 1 ? 2 : 1),
          ceil_div(work.window_rows, window_side) * ceil_div(widths, int64_t{2})};
}

// The whole input streams past for each few kernels, whatever the stride. The units each take a
// batch of its channels, and hand their sums on.
StreamedWork streamed_convolution(const NpuSpec& npu, const KernelCall& call) {
  const Work& work = call.work;
  const int64_t channels = std::max<int64_t>(work.depth / work.taps, 1);
  const auto pixels = static_cast<double>(work.products * work.rows);
  const double inputs_per_pixel = std::max(
      elements_in(call.first_as(Operand::Role::left)) / static_cast<double>(channels) / pixels,
      1.0);
  const UnitLoad load = unit_load(npu, call, std::llround(std::sqrt(inputs_per_pixel)));
  const int64_t batch = largest_divisor(channels, load.channels);
  const int64_t kernels = largest_divisor(work.columns, load.kernels);
  const int64_t batches = channels / batch * load.bands;
  const int64_t rounds = batches / largest_divisor(batches, npu.depth);
  const int64_t passes = work.columns / kernels;
  const double per_pixel = std::max(
      static_cast<double>(batch) * inputs_per_pixel / static_cast<double>(load.values_per_cycle),
      static_cast<double>(kernels));
  return {.cycles = pixels * static_cast<double>(passes * rounds) * per_pixel +
                    static_cast<double>(work.simple_ops),
          .input_passes = call.bytes_as(Operand::Role::left) > npu.local_buffer / 2 ? passes : 1,
          .weight_passes = work.weight_uses};
}

// Where it can, the compiler makes each few channels an ordinary convolution whose filters are
// mostly zeros. Those zeros are stored, and read.
StreamedWork streamed_depthwise(const NpuSpec& npu, const KernelCall& call) {
  const Work& work = call.work;
  const bool is_inflated = work.taps <= npu.rows && work.columns % npu.cols == 0;
  const double values =
      std::max(elements_in(call.first_as(Operand::Role::left)), static_cast<double>(work.outputs));
  const int64_t passes = is_inflated ? (call.input_has_offset ? 2 : 1)
                                     : std::max(ceil_div(work.window_rows, window_side),
                                                ceil_div(work.taps, 2 * npu.rows));
  return {.cycles = values * static_cast<double>(passes),
          .weight_passes = is_inflated ? npu.cols : 1};
}

StreamedWork streamed_elements(const KernelCall& call) {
  const auto outputs = static_cast<double>(call.work.outputs);
  double longest = outputs;
  int whole_operands = 0;
  for (const Operand& operand : call.operands) {
    longest = std::max(longest, elements_in(operand));
    whole_operands += elements_in(operand) == outputs ? 1 : 0;
  }
  // A product of two whole tensors is stored in 16 bits, and a second epoch narrows it.
  if (call.operator_type == "swish" || (call.operator_type == "mul" && whole_operands == 3)) {
    return {.cycles = 2 * outputs, .epochs = 2};
  }
  const bool moves_runs = call.work.kernel == KernelClass::move &&
                          !contains(Names{"transpose", "resize"}, call.operator_type);
  return {.cycles = moves_runs ? outputs / stream_bytes : longest};
}

}  // namespace

StreamedWork streamed_work(const NpuSpec& npu, const KernelCall& call) {
  if (call.work.macs() == 0) {
    return streamed_elements(call);
  }
  StreamedWork streamed = call.work.kernel == KernelClass::depthwise
                              ? streamed_depthwise(npu, call)
                              : streamed_convolution(npu, call);
  // A unit with fewer multipliers than a window has taps cannot keep up with its stream.
  const auto multipliers = static_cast<double>(npu.rows * npu.cols * npu.depth);
  streamed.cycles = std::max(streamed.cycles, static_cast<double>(call.work.macs()) / multipliers);
  return streamed;
}

}  // namespace spillway::inline hw
