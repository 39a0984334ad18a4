// A neural network as the rest of spillway sees it: tensors, operators, and for each operator the
// rules by which planners may cut and price it. Nothing here depends on the file's format.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/work/work.h"
#include "support/text.h"
#include "workloads/graph/attributes.h"
#include "workloads/graph/footprint.h"

namespace spillway::ops {
struct OperatorDef;
}

namespace spillway::readers {
struct TfliteFile;
}

namespace spillway::inline graph {

using OperatorId = int;

// How an operator that reduces can take its inputs a part at a time. Each part is added into sums,
// and a last step turns those into the output.
struct Accumulation {
  int64_t extent = 0;  // The length of the axis that is cut into parts.
  // The cut axis of each input that has one. The other inputs, such as a bias, are read only by the
  // last step.
  std::vector<int> cut_axes;
  // Output axes along which one sum serves every element, as in a softmax. The last step then reads
  // the first input again, and may be split along them.
  std::vector<int> shared_axes;
  int64_t words = 1;  // The numbers that make up each sum.
  // For 8-bit inputs a sum is a count of each value, since rescaling a running one would round.
  bool counts_values = false;
  // Each output is an exponential divided by their total, as in a softmax. So the outputs can be
  // used before that total is known, if whatever is made of them is rescaled afterwards.
  bool defers_division = false;
  // The sums are linear in each input that is cut, so rescaling them is like rescaling that input.
  bool is_linear = false;

  [[nodiscard]] int cut_axis(int input) const {
    return input < size_of(cut_axes) ? cut_axes[input] : no_axis;
  }
};

// The rules are all that planners know about an operator. A region is always one of its first
// output. tests/workloads/ops holds the footprints and the in-place flag to the kernel.
struct OperatorRules {
  std::vector<Footprint> inputs;
  std::vector<Footprint> outputs;
  std::vector<int> splittable_axes;  // Any other axis must be produced whole.
  std::function<Work(const Box& region)> work;
  // The operator reads one element of its first input for each that it produces, as a gather does.
  bool picks_elements = false;
  // An output element may overwrite the input element at its own index, which no other tile needs.
  bool works_in_place = false;
  // The inputs are parts of the output, so they could be produced where they end up.
  bool joins = false;
  std::optional<Accumulation> accumulation;
  // The second input holds indices into the first, and any index below this limit is valid.
  std::optional<int64_t> index_limit;
  // The output or the work depends on the data, and is taken at its largest.
  bool is_upper_bound = false;
  // The room that the kernel needs in the fast pool while it does this work. It is set only under
  // a runtime whose scratch our planners place stage by stage.
  std::function<Bytes(const Work&)> scratch;
};

// What the source file implies for an operator's kernel. No size or cost depends on it.
struct Numerics {
  bool follows_tflite = false;  // The kernel rounds as TFLite's reference kernels do.
  // Where TensorFlow Lite Micro rounds otherwise than LiteRT, the kernel follows the former.
  bool follows_tflm = false;
  // The operator works on integers as such, whatever scales other operators give these tensors.
  bool raw_inputs = false;
  bool raw_outputs = false;
  std::string unsupported_reason;  // Completes "there is no kernel for it with", or is empty.

  bool operator==(const Numerics&) const = default;
};

// A node of the source file.
struct SourceNode {
  int index = 0;
  std::string type;
};

struct Operator {
  std::string name;
  const ops::OperatorDef* def = nullptr;
  std::string type;  // A copy of `def->type`, for the components below `ops`.
  // The `data_inputs` come first, and then constants that only set parameters, such as a shape.
  std::vector<TensorId> inputs;
  int data_inputs = 0;
  std::vector<TensorId> outputs;  // Any state that the operator updates comes last.
  Attributes attributes;
  Numerics numerics;
  std::string activation;           // The name of a fused activation, or empty.
  std::vector<SourceNode> sources;  // The operator's own node, then those folded into it.
  OperatorRules rules;
  bool is_view = false;     // The output is the first input's bytes, unchanged and in order.
  std::string host_reason;  // Why a runtime or a delegate keeps it from the NPU, or empty.
  bool is_for_npu = false;  // The NPU's compiler takes it, whatever the part's list says.
  bool is_fused = false;    // The runtime runs it inside the pass of a neighbouring layer.
  // The NPU's compiler must subtract a zero point from the first input before it multiplies.
  bool input_has_offset = true;
  // Set if the operator stands for a call of a driver, such as an import or an invoke, for which
  // the host waits this long. Such an operator moves no data, so it is also marked as a view.
  std::optional<Duration> driver_call_time;
  // The positions of the constants that a compiler has folded into the kernel's parameters. No
  // command reads them, and a constant that is folded wherever it is used is not stored.
  std::vector<int> folded_inputs;
  Bytes parameter_bytes;   // The size of those parameters, which the kernel reads in place.
  int kernel_calls = 1;    // Compiled firmware makes this many calls for one tile.
  bool is_custom = false;  // The application runs it, through a hook of compiled firmware.
};

struct Graph {
  std::string name;
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;  // In the file's order.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  Names notices;  // What the reader assumed or changed.
  // The TFLite file that the graph was read from, if any.
  std::shared_ptr<const readers::TfliteFile> tflite_file;
  // The weights of the branches of an ONNX If that the graph leaves out.
  Bytes untaken_weights;
  bool differs_from_file = false;  // An option has changed the shapes, types or outputs.
  // Vela compiled the file, and hid its layers in a command stream.
  bool is_precompiled = false;

  [[nodiscard]] Box whole_output(const Operator& op) const {
    return whole(tensors[op.outputs.front()].shape);
  }
  [[nodiscard]] Box input_region(const Operator& op, int position, const Box& region) const {
    return region_needed(op.rules.inputs[position], tensors[op.inputs[position]].shape, region);
  }
  [[nodiscard]] Box output_region(const Operator& op, int position, const Box& region) const {
    return region_needed(op.rules.outputs[position], tensors[op.outputs[position]].shape, region);
  }
};

// Lists, for each tensor, the operators that read it, in order and without repeats.
std::vector<std::vector<OperatorId>> readers_of(const Graph& graph);

// Finds, for each tensor, the first one with the same bytes. Only views and shared constants have
// the bytes of another.
std::vector<TensorId> storage_roots(const Graph& graph);

bool touches_state(const Graph& graph, const Operator& op);
int64_t macs_of(const Graph& graph, const Operator& op);

// Counts the scales of each tensor of weights that has one for each output channel. The count is
// zero for any other tensor.
std::vector<int64_t> channel_scales(const Graph& graph);

// The type that the operator computes in.
DataType arithmetic_type(const Graph& graph, const Operator& op);

// The size of the sums behind a region of the output, for an operator that can accumulate.
Bytes sums_size(const Graph& graph, const Operator& op, Box region);

// Whether the operator's output may be written over this input, element for element.
bool may_overwrite(const Graph& graph, const Operator& op, TensorId input);

// Names an operator for a message, as in "'features.1' (conv)".
std::string describe(const Operator& op);

}  // namespace spillway::inline graph
