// The runtime `spillway`, which is the firmware that `spillway compile` writes. Our own planners
// place its tensors, so the deployment has no blocks. Instead it has the graph as the kernels need
// it, whose rules allow only plans that the firmware can execute.
#include <memory>

#include "planner/firmware/layers/layer.h"
#include "planner/firmware/layers/plain/plain_product.h"
#include "planner/firmware/layers/rewrites/rewrites.h"
#include "planner/runtimes/common/buffers.h"
#include "planner/runtimes/firmware/kernel_form.h"
#include "planner/runtimes/firmware/stored_constants.h"
#include "planner/runtimes/runtimes.h"
#include "workloads/graph/kernel_name.h"

namespace spillway::runtimes {
namespace {

// The application's hook gets each operand whole and dense, in a buffer of its own.
void run_whole(const Graph& graph, Operator& op) {
  op.is_view = false;
  op.rules.splittable_axes.clear();
  op.rules.accumulation.reset();
  op.rules.works_in_place = false;
  op.rules.picks_elements = false;
  op.rules.joins = false;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    op.rules.inputs[i] = all_of(graph.tensors[op.inputs[i]].shape);
  }
}

// These change what the layers see, so they come before any layer is asked for.
void rewrite_for_firmware(Graph& graph) {
  firmware::rewrite_for_kernels(graph);
  for (Operator& op : graph.operators) {
    if (op.is_custom) {
      run_whole(graph, op);
    }
  }
}

void adopt_layer(const Graph& graph, const firmware::Layer& layer, Operator& op) {
  op.attributes.set(attr::kernel_form, kernel_form_of(graph, op, layer).packed());
  const auto sums_in_parts = [](const firmware::KernelUse& use) { return !use.accumulate.empty(); };
  if (!std::ranges::all_of(layer.uses, sums_in_parts)) {
    op.rules.accumulation.reset();
  } else if (op.rules.accumulation) {
    op.rules.accumulation->defers_division = false;  // No kernel takes attention a block at a time.
  }
  op.rules.scratch = layer.scratch;
  if (const std::optional<std::string> name = firmware::plain_loop_of(layer)) {
    op.attributes.set(attr::kernel_name, *name);
  }
  op.kernel_calls = size_of(layer.uses);
  for (const firmware::KernelUse& use : layer.uses) {
    op.parameter_bytes += Bytes{op.is_view ? 0 : 4} * use.parameters.size;
  }
}

std::string type_in_file(const Operator& op) {
  return op.sources.empty() ? op.type : op.sources.front().type;
}

Refusal refusal_of(const Operator& op, OperatorId id, const std::string& reason) {
  const std::string type = type_in_file(op);
  const std::string hook = op.is_custom
                               ? ""
                               : fmt::format("run it in the application with --custom {}, ",
                                             command_line({replace_all(type, "CUSTOM:", "")}));
  return {id, fmt::format("operator '{}' ({})", op.name, type),
          "spillway cannot compile it, since " + reason,
          hook +
              "end the model before it with --stop-at, or plan without firmware with --runtime "
              "ideal"};
}

// Where a condition is known only as the model runs, a reader takes the costlier branch. That
// bounds the time, but would give wrong answers. The notice in which it says so is the only trace.
void refuse_guessed_branches(const Graph& graph, std::vector<Refusal>& refusals) {
  for (const std::string& notice : graph.notices) {
    if (const std::size_t end = notice.find("; --fix NAME=VALUE makes an input a constant");
        end != std::string::npos) {
      refusals.push_back({std::nullopt, notice.substr(0, end), "compiled firmware has no branches",
                          "pick one with --fix NAME=VALUE, export each branch as a model, or plan "
                          "without firmware with --runtime ideal"});
    }
  }
}

void note_custom_operators(const Graph& graph, Names& notices) {
  for (const Operator& op : graph.operators) {
    if (!op.is_custom) {
      continue;
    }
    const bool is_opaque = op.rules.work(graph.whole_output(op)).kernel == KernelClass::opaque;
    const std::string notice = printable(fmt::format(
        "the application runs {}, whose time is not known: it is priced {}", type_in_file(op),
        is_opaque ? "as a move of its operands"
                  : "by the loop that the kernel library has for such work"));
    if (!contains(notices, notice)) {
      notices.push_back(notice);
    }
  }
}

// The table's size is known only with the plan. This estimate serves to choose the weights' memory,
// and to size their pool where it shares one. The allowance was chosen by hand, to hold the table
// of a plan for a small fast pool.
std::vector<Portion> flash_before_planning(const Graph& graph) {
  constexpr Bytes alignment{16};
  const std::vector<TensorId> roots = storage_roots(graph);
  Bytes weights;
  for (TensorId id = 0; id < size_of(roots); ++id) {
    const Tensor& tensor = graph.tensors[id];
    if (tensor.is_constant() && !tensor.is_folded && roots[id] == id) {
      weights += round_up(tensor.bytes(), alignment);
    }
  }
  Bytes parameters;
  for (const Operator& op : graph.operators) {
    parameters += op.parameter_bytes;
  }
  return {{"weights", weights},
          {"parameters", parameters},
          {"table", Bytes{256} * (size_of(graph.operators) + 1) + weights / 64}};
}

}  // namespace

Deployment deploy_as_firmware(const Graph& graph, const RuntimeTarget& /*target*/) {
  Deployment deployment;
  refuse_guessed_branches(graph, deployment.refusals);

  Graph prepared = graph;
  rewrite_for_firmware(prepared);
  std::vector<std::optional<firmware::Layer>> layers(prepared.operators.size());
  for (OperatorId id = 0; id < size_of(layers); ++id) {
    Operator& op = prepared.operators[id];
    try {
      adopt_layer(prepared, layers[id].emplace(firmware::layer_of(prepared, op)), op);
    } catch (const InputError& error) {
      deployment.refusals.push_back(refusal_of(op, id, error.what()));
    }
  }
  store_constants(prepared, layers);

  note_custom_operators(prepared, deployment.notices);
  complete_arena(deployment, prepared, {});
  deployment.flash = flash_before_planning(prepared);
  deployment.scale_bytes = {};  // The scales are among the parameters.
  deployment.prepared = std::make_shared<const Graph>(std::move(prepared));
  return deployment;
}

}  // namespace spillway::runtimes
