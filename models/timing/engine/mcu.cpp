#include "models/timing/engine/mcu.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "models/timing/engine/core/counted_code.h"

namespace spillway::inline hw {
namespace {

constexpr int64_t word_bytes = 4;

double times(int64_t count, double cycles) {
  return static_cast<double>(count) * cycles;
}

const McuSpec::Loops& loops_for(const McuSpec& mcu, DataType type, bool has_4_bit_weights = false) {
  if (has_4_bit_weights && bits_of(type) <= 8) {
    return mcu.int4_loops;
  }
  return mcu.loops.at(is_float(type) ? 2 : bits_of(type) > 8 ? 1 : 0);
}

CallShape shape_of(const KernelCall& call) {
  return {.work = call.work,
          .inputs = call.first_as(Operand::Role::left).elements(),
          .broadcasts = std::ranges::any_of(call.operands, [&call](const Operand& operand) {
            return operand.role == Operand::Role::other && operand.elements() < call.work.outputs;
          })};
}

// With `takes_rest`, it finds the kernel for the columns that another one has left.
const KernelLoop& loop_for(const McuSpec::Loops& loops, const std::string& operator_type,
                           const CallShape& call, bool takes_rest = false) {
  for (const std::string* name :
       {&operator_type, &kernel_class_names().at(static_cast<std::size_t>(call.work.kernel))}) {
    const auto entry = loops.find(*name);
    if (entry == loops.end()) {
      continue;
    }
    for (const KernelLoop& loop : entry->second) {
      if (loop.serves(call) && !(takes_rest && loop.leaves_columns)) {
        return loop;
      }
    }
  }
  throw std::logic_error{"a library has no kernel for a class"};
}

const KernelLoop& loop_of_class(const McuSpec::Loops& loops, KernelClass kernel) {
  return loop_for(loops, "", {.work = Work{.kernel = kernel}});
}

// Partly filled blocks of rows and columns cost as much as full ones.
double product_cycles(const KernelLoop& loop, const Work& work) {
  const int64_t blocks = work.products * ceil_div(work.rows, loop.block_rows) *
                         ceil_div(work.columns, loop.block_columns);
  const int64_t spans = loop.span == KernelLoop::Span::tap          ? work.taps
                        : loop.span == KernelLoop::Span::window_row ? work.window_rows
                                                                    : 1;
  const int64_t depth = ceil_div(work.depth, spans);
  const double one_span = loop.tail == 0 ? times(ceil_div(depth, loop.block_depth), loop.inner)
                                         : times(depth / loop.block_depth, loop.inner) +
                                               times(depth % loop.block_depth, loop.tail);
  const double per_block = times(spans, one_span + loop.per_span);
  const int64_t gathered =
      work.kernel == KernelClass::depthwise ? work.macs() : work.products * work.rows * work.depth;
  const double around_blocks =
      times(work.rows, loop.per_row + times(work.taps, loop.per_tap)) +
      times(work.columns, loop.per_column + times(work.depth, loop.per_weight));
  return times(blocks, per_block) + times(gathered, loop.repack) +
         times(work.products, around_blocks);
}

bool have_same_condition(const KernelLoop& one, const KernelLoop& other) {
  const auto condition = [](const KernelLoop& loop) {
    return std::tie(loop.taps, loop.max_channels, loop.channels_multiple_of,
                    loop.filters_multiple_of, loop.max_inputs);
  };
  return condition(one) == condition(other);
}

// Rows that fill no whole block go to the next variant, if it has the same condition and fewer rows
// in its block. Returns null if there is no such variant.
const KernelLoop* loop_for_last_rows(const McuSpec::Loops& loops, const KernelLoop& loop) {
  for (const auto& [name, variants] : loops) {
    for (std::size_t index = 1; index < variants.size(); ++index) {
      if (&variants[index - 1] == &loop) {
        const KernelLoop& next = variants[index];
        const bool takes_rows = !loop.leaves_columns && next.block_rows < loop.block_rows &&
                                have_same_condition(loop, next);
        return takes_rows ? &next : nullptr;
      }
    }
  }
  return nullptr;
}

// The cycles of a product's MACs and of its results.
double block_cycles(const McuSpec::Loops& loops, const KernelLoop& loop, Work work) {
  const int64_t left = work.rows % loop.block_rows;
  double cycles = 0;
  if (const KernelLoop* next = left > 0 ? loop_for_last_rows(loops, loop) : nullptr) {
    Work rest = work;
    rest.rows = left;
    rest.outputs = share(work.outputs, left, work.rows);
    cycles = block_cycles(loops, *next, rest);
    work.rows -= left;
    work.outputs -= rest.outputs;
  }
  return work.rows > 0 ? cycles + product_cycles(loop, work) + times(work.outputs, loop.output)
                       : cycles;
}

double shared_product_cycles(const McuSpec::Loops& loops, const std::string& operator_type,
                             const KernelLoop& loop, const CallShape& call) {
  const auto cycles_of = [&](const KernelLoop& kernel, int64_t columns) {
    Work part = call.work;
    part.columns = columns;
    part.outputs = share(call.work.outputs, columns, call.work.columns);
    return block_cycles(loops, kernel, part);
  };
  const int64_t rest = loop.leaves_columns ? call.work.columns % loop.block_columns : 0;
  return times(call.inputs, loop.per_input) + cycles_of(loop, call.work.columns - rest) +
         (rest > 0 ? cycles_of(loop_for(loops, operator_type, call, true), rest) : 0);
}

// The variant that does most of a call's rows, with the first variant's block.
KernelLoop busiest_loop(const McuSpec::Loops& loops, const KernelLoop& first, int64_t rows) {
  const KernelLoop* loop = &first;
  while (const KernelLoop* next =
             rows < loop->block_rows ? loop_for_last_rows(loops, *loop) : nullptr) {
    loop = next;
  }
  KernelLoop busiest = *loop;
  busiest.block_rows = first.block_rows;
  return busiest;
}

// Works out how often the kernel's loops read each operand. The outer loop's operand is read once,
// and the other one again for each outer block. The inner loops also re-read the outer operand's
// current block: from a cache that can hold it, from scratch if it is repacked, and otherwise from
// its memory.
void follow_loops(Job& job, const KernelLoop& loop, const KernelCall& call) {
  const Work& work = call.work;
  const int64_t row_blocks = ceil_div(work.rows, loop.block_rows);
  const int64_t column_blocks = ceil_div(work.columns, loop.block_columns);
  const bool is_depthwise = work.kernel == KernelClass::depthwise;
  const Operand& left = call.first_as(Operand::Role::left);
  const Operand& right = call.first_as(Operand::Role::right);

  const int64_t row_elements =
      work.products * work.rows * work.depth * (is_depthwise ? work.columns : 1);
  const int64_t window_overlap = std::max<int64_t>(
      bytes_of(left.type, row_elements).count / std::max<int64_t>(left.pattern.bytes().count, 1),
      1);
  const bool left_is_inner = loop.columns_outermost && !is_depthwise;
  const bool reads_rows_once = is_depthwise || (!loop.columns_outermost && loop.repack > 0);
  int64_t left_passes = window_overlap * (reads_rows_once ? 1 : column_blocks);
  if (left.cache >= bytes_of(left.type, loop.block_rows * work.depth)) {
    left_passes = left_is_inner ? column_blocks : 1;
  }
  const bool right_stays = loop.columns_outermost &&
                           (right.cache >= bytes_of(right.type, loop.block_columns * work.depth) ||
                            loop.scratch_per_depth > 0);
  job.streams = streams_of(call, left_passes, (right_stays ? 1 : row_blocks) * work.weight_uses);
  job.steps = work.products * (loop.columns_outermost ? column_blocks : row_blocks);

  // Scratch is filled for each outer block. A depthwise kernel uses what it gathers only once.
  const Bytes scratch = Bytes{loop.scratch_per_depth} * work.depth;
  job.scratch = {.size = scratch,
                 .written = is_depthwise && scratch > Bytes{0} ? bytes_of(left.type, row_elements)
                                                               : scratch * job.steps,
                 .reads = is_depthwise             ? 1
                          : loop.columns_outermost ? row_blocks
                                                   : column_blocks};
}

// A kernel that cannot read 4-bit weights has them widened into scratch, a block of filters at a
// time. One that copies its filters to scratch anyway needs no more.
Bytes widening_scratch(const KernelLoop& loop, const Work& work) {
  const bool copies_filters = loop.columns_outermost && loop.scratch_per_depth > 0;
  return loop.reads_4_bits || copies_filters ? Bytes{} : Bytes{loop.block_columns} * work.depth;
}

// Each weight is then read from its memory only once, and the loops read the scratch instead.
void read_widened_weights(Job& job, const KernelLoop& loop, const KernelCall& call, Bytes widened) {
  const Work& work = call.work;
  const Bytes size = widening_scratch(loop, work);
  if (size == Bytes{0}) {
    return;
  }
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    if (call.operands[i].role == Operand::Role::right) {
      job.streams[i].passes = work.weight_uses;
    }
  }
  const Bytes read =
      job.scratch.written * job.scratch.reads + widened * ceil_div(work.rows, loop.block_rows);
  job.scratch.size += size;
  job.scratch.written += widened;
  job.scratch.reads = ceil_div(read, job.scratch.written);
}

// Counted loops include what their kernel does once in a call.
double counted_cycles(const McuSpec& mcu, const CountedCode& code, const KernelCall& call,
                      Job& job) {
  if (mcu.dispatch) {
    job.setup = Cycles{std::llround(mcu.dispatch->call_cycles)};
  }
  return code.cycles(trips_of(call));
}

// The tuned depthwise kernel takes fewer pixels at a time if it has more taps.
KernelLoop with_batch(KernelLoop loop, const KernelCall& call) {
  if (loop.counted && loop.block_rows > 1 && call.tile != nullptr && call.tile->listed_pixels > 0) {
    loop.block_rows = call.tile->listed_pixels;
  }
  return loop;
}

}  // namespace

const CountedCode* counted_code_for(const McuSpec& mcu, const KernelCall& call) {
  const TileFacts* tile = call.tile;
  CallShape shape = shape_of(call);
  shape.work = tile != nullptr ? tile->work : call.work;
  if (call.work.kernel == KernelClass::view || call.work.kernel == KernelClass::opaque ||
      shape.work.kernel == KernelClass::view || call.has_4_bit_weights()) {
    return nullptr;
  }
  return loop_for(loops_for(mcu, call.arithmetic),
                  tile != nullptr ? tile->kernel : call.operator_type, shape)
      .counted.get();
}

bool KernelLoop::serves(const CallShape& call) const {
  const Work& work = call.work;
  const int64_t channels =
      work.kernel == KernelClass::depthwise ? work.columns : work.depth / work.taps;
  return (taps == 0 || work.taps == taps) && (max_channels == 0 || channels <= max_channels) &&
         (channels_multiple_of == 0 || channels % channels_multiple_of == 0) &&
         (filters_multiple_of == 0 || work.columns % filters_multiple_of == 0) &&
         (max_inputs == 0 || call.inputs <= max_inputs) && (!only_broadcasts || call.broadcasts);
}

Cycles load_store_cycles(const Job& job, const Stream& stream) {
  const auto words_of = [](const Stream& one) { return ceil_div(one.bytes().count, word_bytes); };
  int64_t words = 0;
  for (const Stream& each : job.streams) {
    words += words_of(each);
  }
  return Cycles{
      share(std::min(words, job.compute.count), words_of(stream), std::max<int64_t>(words, 1))};
}

const Names& kernel_class_names() {
  static const Names names{"convolution", "pointwise", "depthwise", "matrix", "pooling",
                           "elementwise", "lookup",    "move",      "unpack"};
  return names;
}

Bytes McuSpec::scratch_for(const std::string& operator_type, DataType arithmetic, const Work& work,
                           bool has_4_bit_weights) const {
  if (work.macs() == 0 || work.kernel == KernelClass::opaque) {
    return {};
  }
  const KernelLoop& loop =
      loop_for(loops_for(*this, arithmetic, has_4_bit_weights), operator_type, {work});
  return Bytes{loop.scratch_per_depth} * work.depth +
         (has_4_bit_weights ? widening_scratch(loop, work) : Bytes{});
}

Job McuSpec::job_for(const KernelCall& call) const {
  const Work& work = call.work;
  const bool has_4_bit_weights = call.has_4_bit_weights();
  const Loops& library_loops = loops_for(*this, call.arithmetic, has_4_bit_weights);
  Job job{.setup = Cycles{std::llround(call_cycles)}, .streams = streams_of(call)};
  double cycles = 0;
  if (work.kernel == KernelClass::opaque) {
    const Bytes touched =
        call.bytes_as(Operand::Role::other) + call.bytes_as(Operand::Role::result);
    cycles = times(ceil_div(touched.count, word_bytes),
                   loop_of_class(library_loops, KernelClass::move).word);
  } else if (work.kernel != KernelClass::view) {
    const CallShape shape = shape_of(call);
    const KernelLoop& loop = loop_for(library_loops, call.operator_type, shape);
    const KernelLoop& scalar =
        work.macs() > 0 ? loop_of_class(loops_for(*this, call.arithmetic), KernelClass::elementwise)
                        : loop;
    cycles = times(work.simple_ops, scalar.simple) + times(work.special_ops, scalar.special) +
             times(ceil_div(call.bytes_as(Operand::Role::result).count, word_bytes), loop.word);
    // Operands advance together, about a kilobyte at a time. That step was chosen by hand: a
    // smaller one interleaves reads and writes more finely, and takes longer to simulate.
    job.steps = std::max<int64_t>(call.bytes_as(Operand::Role::result).count >> 10, 1);
    if (work.macs() > 0) {
      cycles += shared_product_cycles(library_loops, call.operator_type, loop, shape);
      job.multiplies = static_cast<double>(work.macs());
      follow_loops(job, with_batch(busiest_loop(library_loops, loop, work.rows), call), call);
      if (has_4_bit_weights && !loop.reads_4_bits) {
        const Bytes widened = call.bytes_as(Operand::Role::right) * 2 * work.weight_uses;
        cycles += times(widened.count, widen_cycles);
        read_widened_weights(job, loop, call, widened);
      }
    } else {
      cycles += times(work.outputs, loop.output);
    }
    if (const CountedCode* code =
            loop.counted || call.tile != nullptr ? counted_code_for(*this, call) : nullptr) {
      cycles = counted_cycles(*this, *code, call, job);
    }
  }
  job.compute = Cycles{std::llround(std::min(cycles, 0x1p62))};
  return job;
}

double McuSpec::peak_macs_per_cycle(DataType type) const {
  double best = 0;
  for (const auto& [name, variants] : loops_for(*this, type, type == DataType::int4)) {
    for (const KernelLoop& loop : variants) {
      const auto area = static_cast<double>(loop.block_rows * loop.block_columns);
      best = std::max({best, loop.inner > 0 ? times(loop.block_depth, area) / loop.inner : 0,
                       loop.tail > 0 ? area / loop.tail : 0});
    }
  }
  return best;
}

}  // namespace spillway::inline hw
