// The cost model of an in-order core. A kernel library gives the instructions in each part of a
// kernel's loop nest, the core gives the cycles of each class of instruction, and a call's shape
// gives how often each part runs.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "models/timing/engine/job.h"
#include "models/timing/keys.h"
#include "models/work/runtime_target.h"

namespace spillway::inline hw {

// These are in core/, which few files need.
struct CoreDesign;
struct CountedCode;
struct Dispatch;

// What a library looks at when it chooses a kernel for a call.
struct CallShape {
  Work work;
  int64_t inputs = 0;       // The elements that a product's rows are taken from.
  bool broadcasts = false;  // An input is smaller than the result.
};

// One kernel of a library, with the instructions of each part priced in cycles of one core.
struct KernelLoop {
  // The kernel serves only these shapes. Zero stands for any.
  int64_t taps = 0;
  int64_t max_channels = 0;
  int64_t channels_multiple_of = 0;
  int64_t filters_multiple_of = 0;
  int64_t max_inputs = 0;
  bool only_broadcasts = false;

  // A matrix product's innermost iteration covers block_rows x block_columns x block_depth MACs.
  bool columns_outermost = false;
  int64_t block_rows = 1;
  int64_t block_columns = 1;
  int64_t block_depth = 1;
  // Columns that fill no whole block go to the next kernel of the list that serves the call.
  bool leaves_columns = false;
  double inner = 0;
  // The cycles of each step of depth that no whole block covers. If it is zero, the depth is padded
  // to whole blocks.
  double tail = 0;
  double repack = 0;  // The cycles to gather each element of the rows, as im2col does.
  // The kernel goes through the depth in spans, each with its own tail or padding.
  enum class Span { whole, window_row, tap } span = Span::whole;
  double per_span = 0;  // The cycles of each span of each block.
  double per_tap = 0;   // For each tap of each row's window.
  double per_row = 0;
  double per_column = 0;
  double per_weight = 0;
  double per_input = 0;  // For each element of the input, however many windows it lies in.
  int64_t scratch_per_depth = 0;
  bool reads_4_bits = false;  // If not, 4-bit weights must first be widened into scratch.

  double simple = 0;   // For each simple operation.
  double special = 0;  // For each exponential, root or division.
  double output = 0;   // For each result: bias, requantisation, clamp and store.
  double word = 0;     // For each four bytes moved.

  // If the library has counted each of the kernel's loops, those give a call's cycles instead.
  std::shared_ptr<const CountedCode> counted;

  [[nodiscard]] bool serves(const CallShape& call) const;
  [[nodiscard]] bool serves_all() const {
    return taps + max_channels + channels_multiple_of + filters_multiple_of + max_inputs == 0 &&
           !only_broadcasts;
  }
};

// A core with a kernel library.
struct McuSpec {
  // Kernels are listed by operator type or by kernel class. The first that serves a call is taken,
  // and those of the operator's own type are tried first.
  using Loops = std::map<std::string, std::vector<KernelLoop>>;

  std::string library;
  std::array<Loops, 3> loops;  // For 8-bit integers, wider ones and floating point.
  Loops int4_loops;            // For products of 8-bit data and 4-bit weights.
  double widen_cycles = 0;     // The cycles to widen one 4-bit weight.
  double call_cycles = 0;
  // The cycles in which the runtime starts a copy, on this core or on a DMA engine. Without them,
  // the core's own copy is a call like any other, and a DMA engine's costs the core nothing.
  std::optional<double> copy_cycles;
  std::shared_ptr<const Dispatch> dispatch;  // Only compiled firmware has one.
  // Without one, the instruction-set simulator cannot stand in for this core.
  std::shared_ptr<const CoreDesign> design;
  KernelFamily family = KernelFamily::reference;
  Bytes pointer{4};

  // Returns the scratch that the operator's kernel asks for, by the library's `scratch_per_depth`.
  [[nodiscard]] Bytes scratch_for(const std::string& operator_type, DataType arithmetic,
                                  const Work& work, bool has_4_bit_weights = false) const;
  [[nodiscard]] Job job_for(const KernelCall& call) const;
  [[nodiscard]] double peak_macs_per_cycle(DataType type) const;
};

// The part of a job's cycles that issues a stream's loads or stores: one for each word, or fewer if
// the kernel is quicker than that.
Cycles load_store_cycles(const Job& job, const Stream& stream);

// The names are in the order of KernelClass. Views and opaque operators need no loop, and have
// none.
const Names& kernel_class_names();

McuSpec read_mcu(const Keys& keys, const YamlNode& runtime, const Names& known_operators,
                 const InputFiles& files);

// Merges the `scale` of the library that `reference` names into the runtime, whose own figures win.
void adopt_library_scale(YamlNode& runtime, const YamlNode& reference, const InputFiles& files);

}  // namespace spillway::inline hw
