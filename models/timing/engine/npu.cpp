#include "models/timing/engine/npu.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "models/timing/engine/sparsity/sparsity.h"
#include "models/timing/engine/streaming.h"

namespace spillway::inline hw {
namespace {

constexpr int64_t partial_sum_bytes = 4;
// The last row takes a cycle each to be multiplied, rounded and handed over, as in rtl/npu.
constexpr Cycles requantiser_cycles{3};

struct Passes {
  int64_t left = 1;
  int64_t right = 1;
};

// Sums of 16-bit activations outgrow 32 bits.
int64_t sum_size(const KernelCall& call) {
  return partial_sum_bytes * (!is_float(call.arithmetic) && bits_of(call.arithmetic) > 8 ? 2 : 1);
}

// How often each operand of a product is fetched. A compiler takes the quickest of three schemes:
// keep a block of columns, keep a block of rows, or keep only a block of partial sums.
Passes choose_passes(const NpuSpec& npu, const KernelCall& call) {
  const Work& work = call.work;
  const Operand& left = call.first_as(Operand::Role::left);
  const Operand& right = call.first_as(Operand::Role::right);
  const int64_t capacity = npu.keeps_operands ? npu.local_buffer.count / 2 : 0;
  // An NPU that keeps no operand has two blocks of sums in its buffer, and its input in the rest.
  const int64_t sum_bytes = npu.local_buffer.count / (npu.keeps_operands ? 2 : 3);
  const int64_t left_bytes = call.bytes_as(Operand::Role::left).count;
  const int64_t right_bytes = call.bytes_as(Operand::Role::right).count;
  const int64_t held_bytes = decoded_weights(call).count;

  Passes best;
  double best_seconds = std::numeric_limits<double>::infinity();
  const auto consider = [&](int64_t rows_kept, int64_t columns_kept) {
    const Passes passes{ceil_div(work.columns, columns_kept), ceil_div(work.rows, rows_kept)};
    const double seconds = static_cast<double>(passes.left) * static_cast<double>(left_bytes) /
                               left.rate.bytes_per_second +
                           static_cast<double>(passes.right) * static_cast<double>(right_bytes) /
                               right.rate.bytes_per_second;
    if (seconds < best_seconds) {
      best = passes;
      best_seconds = seconds;
    }
  };
  // Returns how many of `count` rows or columns fit in the buffer, in whole folds of the array
  // unless they all fit.
  const auto fitting = [&](int64_t count, int64_t bytes, int64_t fold) {
    const int64_t fit = share(capacity, count * work.products, std::max<int64_t>(bytes, 1));
    return fit >= count ? count : fit / fold * fold;
  };
  if (const int64_t columns = fitting(work.columns, held_bytes, npu.cols); columns > 0) {
    consider(work.rows, columns);
  }
  if (const int64_t rows = fitting(work.rows, left_bytes, npu.rows); rows > 0) {
    consider(rows, work.columns);
  }
  const int64_t folds_kept = std::max<int64_t>(sum_bytes / sum_size(call) / npu.rows / npu.cols, 1);
  for (int64_t down = 1; down <= std::min(folds_kept, ceil_div(work.rows, npu.rows)); ++down) {
    consider(down * npu.rows, folds_kept / down * npu.cols);
  }
  if (held_bytes > capacity) {
    best.right *= work.weight_uses;
  }
  return best;
}

double in_lanes(int64_t operations, double lanes) {
  return std::ceil(static_cast<double>(operations) / lanes);
}

// A compiler pads whichever costs less: the taps or the slices of channels.
double broadcast_cycles(const NpuSpec& npu, const Work& work) {
  const bool is_depthwise = work.kernel == KernelClass::depthwise;
  const int64_t slices = is_depthwise ? 1 : ceil_div(ceil_div(work.depth, work.taps), npu.depth);
  const int64_t steps = std::min(round_up(work.taps, npu.step_group) * slices,
                                 work.taps * round_up(slices, npu.step_group));
  const int64_t patches = work.width > 0 && work.rows > work.width
                              ? ceil_div(work.width, npu.patch_width) *
                                    ceil_div(work.rows / work.width, npu.rows / npu.patch_width)
                              : ceil_div(work.rows, npu.rows);
  const double loading = npu.weights_per_cycle > 0
                             ? static_cast<double>(npu.cols * npu.depth) / npu.weights_per_cycle
                             : 0;
  return static_cast<double>(work.products * ceil_div(work.columns, npu.cols) * steps) *
         std::max(static_cast<double>(patches), loading);
}

Cycles systolic_cycles(const NpuSpec& npu, int64_t m, int64_t n, int64_t k, int64_t sum_bytes) {
  // Folds do not overlap, and a partly filled array takes as long to fill and drain as a full one.
  const int64_t skew = npu.rows + npu.cols - 2;
  if (npu.dataflow == Dataflow::output_stationary) {
    return Cycles{k + skew} * ceil_div(m, npu.rows) * ceil_div(n, npu.cols);
  }
  const int64_t held = npu.dataflow == Dataflow::weight_stationary ? n : m;
  const int64_t streamed = npu.dataflow == Dataflow::weight_stationary ? m : n;
  // With more than one fold of depth, only as much can stream past as there is room for its sums.
  const int64_t room = std::max<int64_t>(npu.local_buffer.count / 2 / sum_bytes / npu.cols, 1);
  const int64_t loads = k > npu.rows ? ceil_div(streamed, room) : 1;
  return Cycles{streamed + loads * (npu.rows + skew)} * ceil_div(k, npu.rows) *
         ceil_div(held, npu.cols);
}

double multiplying_cycles(const NpuSpec& npu, const Work& work, int64_t sum_bytes) {
  const bool is_depthwise = work.kernel == KernelClass::depthwise;
  if (is_depthwise && npu.depthwise_lanes > 0) {
    return in_lanes(work.macs(), npu.depthwise_lanes);
  }
  if (npu.dataflow == Dataflow::broadcast) {
    return broadcast_cycles(npu, work) / npu.utilisation;
  }
  // No two depthwise channels share an input, so each is a product of its own, one column wide.
  const Cycles cycles =
      is_depthwise
          ? systolic_cycles(npu, work.rows, 1, work.depth, sum_bytes) * work.columns
          : systolic_cycles(npu, work.rows, work.columns, work.depth, sum_bytes) * work.products;
  return static_cast<double>(cycles.count) / npu.utilisation;
}

// 4-bit weights have a figure of their own only with 8-bit data.
double cycles_per_mac_of(const NpuSpec& npu, const KernelCall& call) {
  const bool is_int4 = call.has_4_bit_weights() && bits_of(call.arithmetic) == 8;
  const auto listed = npu.cycles_per_mac.find(is_int4 ? DataType::int4 : call.arithmetic);
  return listed != npu.cycles_per_mac.end() ? listed->second : 1;
}

// A cell that does several MACs a cycle takes that many steps of the depth at once. The array is no
// quicker to fill or drain.
Work with_packed_steps(Work work, double cycles_per_mac) {
  if (cycles_per_mac < 1) {
    work.depth = std::llround(std::ceil(static_cast<double>(work.depth) * cycles_per_mac));
  }
  return work;
}

// Unless the NPU says otherwise, a table look-up or a move is one operation for each element, as is
// requantising a result.
double vector_cycles(const NpuSpec& npu, const KernelCall& call, int64_t min_operations) {
  const Work& work = call.work;
  const bool is_table = work.kernel == KernelClass::lookup && bits_of(call.arithmetic) <= 16;
  auto own = npu.vector_ops.find(call.operator_type);
  if (own == npu.vector_ops.end() && is_table) {
    own = npu.vector_ops.find("lookup");
  }
  if (own != npu.vector_ops.end() && work.outputs > 0) {
    return in_lanes(work.outputs, npu.vector_lanes / own->second);
  }
  if (is_table) {
    return in_lanes(work.outputs, npu.vector_lanes);
  }
  const double lanes = work.kernel == KernelClass::pooling ? npu.pooling_lanes : npu.vector_lanes;
  const double cycles = static_cast<double>(work.simple_ops) / lanes +
                        static_cast<double>(work.special_ops) / npu.special_lanes;
  return std::max(std::ceil(cycles), in_lanes(min_operations, npu.vector_lanes));
}

Job streaming_job(const NpuSpec& npu, const KernelCall& call, double slowdown) {
  const StreamedWork streamed = streamed_work(npu, call);
  const double cycles = std::ceil(streamed.cycles * slowdown / npu.utilisation);
  Job job{.setup = npu.setup_cycles * streamed.epochs,
          .compute = Cycles{std::llround(std::min(cycles, 0x1p62))},
          .streams = streams_of(call, streamed.input_passes, streamed.weight_passes),
          .multiplies = static_cast<double>(call.work.macs()) * slowdown};
  for (const Stream& stream : job.streams) {
    job.steps = std::max(job.steps, ceil_div(stream.bytes(), npu.block));
  }
  return job;
}

void read_array(const Keys& keys, NpuSpec& npu) {
  const int dataflow = keys.node()
                           .at("dataflow")
                           .choice({"output_stationary", "weight_stationary", "input_stationary",
                                    "broadcast", "streaming", "os", "ws", "is"});
  npu.dataflow = static_cast<Dataflow>(dataflow % 5);
  const bool is_systolic =
      npu.dataflow != Dataflow::broadcast && npu.dataflow != Dataflow::streaming;
  for (const std::string_view key : {"depth", "patch_width", "step_group", "weights_per_cycle"}) {
    if (keys.has(key) && is_systolic) {
      keys.node().at(key).complain("has no effect unless 'dataflow' is 'broadcast'");
    }
  }
  const auto count_or_one = [&keys](std::string_view key) {
    return keys.has(key) ? keys.count(key) : 1;
  };
  npu.rows = keys.count("rows");
  npu.cols = keys.count("cols");
  npu.depth = count_or_one("depth");
  npu.patch_width = std::gcd(count_or_one("patch_width"), npu.rows);
  npu.step_group = count_or_one("step_group");
  npu.weights_per_cycle = keys.optional_number("weights_per_cycle");
  npu.utilisation = keys.optional_factor("utilisation");
  if (npu.utilisation > 1) {
    keys.node().at("utilisation").complain("must be at most 1");
  }
}

void read_vector_unit(const Keys& keys, Names operators, NpuSpec& npu) {
  npu.vector_lanes = keys.optional_factor(keys.has("vector_lanes") ? "vector_lanes" : "cols");
  const auto lanes = [&](std::string_view key) {
    return keys.has(key) ? keys.optional_factor(key) : npu.vector_lanes;
  };
  npu.special_lanes = lanes("special_lanes");
  npu.pooling_lanes = lanes("pooling_lanes");
  if (!keys.has("vector_ops")) {
    return;
  }
  const YamlNode& counts = keys.node().at("vector_ops");
  if (!operators.empty()) {
    operators.emplace_back("lookup");
    counts.allow_only(operators);
  }
  for (const YamlNode& count : counts.entries()) {
    npu.vector_ops[count.name] = Keys{counts, {}, {}}.optional_factor(count.name);
  }
}

}  // namespace

Cycles NpuSpec::array_cycles(int64_t m, int64_t n, int64_t k) const {
  return systolic_cycles(*this, m, n, k, partial_sum_bytes);
}

Job NpuSpec::job_for(const KernelCall& call) const {
  const Work& work = call.work;
  const double per_mac = cycles_per_mac_of(*this, call);
  const double slowdown = std::max(per_mac, 1.0);
  if (dataflow == Dataflow::streaming) {
    return paced_by_decoder(*this, call, streaming_job(*this, call, slowdown));
  }
  // Multipliers slow down with the square of the width, but the vector unit only with the width.
  const double widening = std::min(slowdown, std::max(bits_of(call.arithmetic) / 8.0, 1.0));
  double cycles = vector_cycles(*this, call, work.macs() > 0 ? 0 : work.outputs) * widening;
  const Work stepped = with_packed_steps(work_without_zeros(call), per_mac);
  Passes passes;
  if (work.macs() > 0) {
    // A systolic array requantises as it drains. Any other can be held up by the vector unit.
    const double results =
        dataflow == Dataflow::broadcast ? in_lanes(work.outputs, vector_lanes) : 0;
    cycles +=
        std::max(multiplying_cycles(*this, stepped, sum_size(call)) * slowdown, results * widening);
    passes = work.kernel == KernelClass::depthwise ? passes : choose_passes(*this, call);
  }
  Job job{.setup = setup_cycles,
          .compute = Cycles{std::llround(std::min(cycles, 0x1p62))},
          .multiplies = static_cast<double>(work.macs()) * call.savings.multiplies * per_mac};
  const bool is_depthwise = work.kernel == KernelClass::depthwise;
  if (work.macs() > 0 && dataflow != Dataflow::broadcast &&
      !(is_depthwise && depthwise_lanes > 0)) {
    job.drain = requantiser_cycles;
    if (bits_of(call.arithmetic) == 8) {
      job.array = {
          is_depthwise ? ProductShape{work.columns, work.rows, 1, work.depth}
                       : ProductShape{work.products, work.rows, work.columns, work.depth},
          std::min(job.compute,
                   Cycles{std::llround(std::min(
                       multiplying_cycles(*this, stepped, sum_size(call)) * slowdown, 0x1p62))})};
    }
  }
  job.streams = streams_of(call, passes.left, passes.right);
  for (const Stream& stream : job.streams) {
    job.steps = std::max(job.steps, ceil_div(stream.bytes(), block));
  }
  return paced_by_decoder(*this, call, std::move(job));
}

double NpuSpec::peak_macs_per_cycle(DataType type) const {
  return cycles_per_mac.contains(type)
             ? static_cast<double>(rows * cols * depth) / cycles_per_mac.at(type)
             : 0;
}

std::string NpuSpec::description() const {
  if (dataflow == Dataflow::streaming) {
    return fmt::format("{} units of {} multipliers", depth, rows * cols);
  }
  return dataflow == Dataflow::broadcast ? fmt::format("{}x{}x{} multipliers", rows, cols, depth)
                                         : fmt::format("{}x{} array", rows, cols);
}

NpuSpec read_npu(const Keys& keys, const Names& known_operators) {
  keys.allow({"family",          "accelerator",   "rows",           "cols",
              "depth",           "patch_width",   "step_group",     "weights_per_cycle",
              "utilisation",     "dataflow",      "cycles_per_mac", "operators",
              "local_buffer",    "block",         "vector_lanes",   "special_lanes",
              "depthwise_lanes", "pooling_lanes", "vector_ops",     "keeps_operands",
              "setup_cycles",    "sparsity",      "skips_zeros",    "max_speedup",
              "weight_decoder"});
  const YamlNode& node = keys.node();
  NpuSpec npu{.local_buffer = keys.size("local_buffer"),
              .block = std::min(keys.size("block"), keys.size("local_buffer")),
              .setup_cycles = keys.optional_cycles("setup_cycles")};
  npu.accelerator = keys.has("accelerator") ? to_lower(node.at("accelerator").text()) : "";
  read_array(keys, npu);
  read_sparsity_and_decoder(keys, npu);
  read_vector_unit(keys, known_operators, npu);
  npu.keeps_operands = !keys.has("keeps_operands") || keys.optional_flag("keeps_operands");
  npu.depthwise_lanes = keys.has("depthwise_lanes") ? keys.optional_factor("depthwise_lanes") : 0;
  // The lower bound on latency assumes that no unit of an NPU is quicker than its array.
  if (npu.depthwise_lanes > static_cast<double>(npu.rows * npu.cols * npu.depth)) {
    node.at("depthwise_lanes").complain("cannot be more than the array has multipliers");
  }
  for (const YamlNode& entry : node.section("cycles_per_mac")) {
    const DataType type = at_place(entry.place(), [&] { return parse_data_type(entry.name); });
    npu.cycles_per_mac[type] = entry.parsed(parse_number);
    // The array's size is counted in 8-bit multipliers, and only narrower weights can split one.
    const double least = type == DataType::int4 ? 0.25 : 1;
    if (npu.cycles_per_mac[type] < least || npu.cycles_per_mac[type] > 1024) {
      entry.complain(fmt::format("{} is not between {} and 1,024", entry.text(), least));
    }
  }
  for (const YamlNode& item : node.at("operators").items()) {
    npu.operators.push_back(item.name_among(known_operators));
  }
  return npu;
}

}  // namespace spillway::inline hw
