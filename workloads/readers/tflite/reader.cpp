// Reads a TFLite model into a graph. It verifies the FlatBuffer, picks a signature, and hands each
// operator that the outputs need to the inliner, which translates it.
#include "workloads/graph/attribute_keys.h"
#include "workloads/passes/stop_at.h"
#include "workloads/readers/fixed_inputs.h"
#include "workloads/readers/readers.h"
#include "workloads/readers/tflite/subgraphs/inlining.h"
#include "workloads/readers/tflite/subgraphs/start_up.h"
#include "workloads/readers/tflite/subgraphs/subgraphs.h"
#include "workloads/readers/tflite/unread.h"

namespace spillway::readers {
namespace tflite_reader {
namespace {

const tfl::Model& verified_model(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() < 8 || !tfl::ModelBufferHasIdentifier(data)) {
    reject("not a TFLite model: the mark 'TFL3' is not at byte 4");
  }
  flatbuffers::Verifier verifier = verifier_of(bytes);
  if (!tfl::VerifyModelBuffer(verifier)) {
    reject("not a whole TFLite model: its {} bytes are truncated or damaged",
           with_commas(static_cast<int64_t>(bytes.size())));
  }
  const tfl::Model& model = *tfl::GetModel(data);
  if (model.subgraphs() == nullptr || model.subgraphs()->size() == 0) {
    reject("the model has no graph");
  }
  return model;
}

TfliteFile opened(std::string bytes, const LoadOptions& options) {
  TfliteFile file{.bytes = std::make_shared<std::string>(std::move(bytes))};
  choose_signature(verified_model(*file.bytes), options.signature, file);
  return file;
}

// A tile that takes some rows of the weights needs only those rows of their scales.
void tile_block_scales(Graph& graph) {
  for (Operator& op : graph.operators) {
    const Shape positions = op.attributes.get(attr::block_scales);
    for (std::size_t pair = 0; pair < positions.size(); pair += 2) {
      const Shape& weights = graph.tensors[op.inputs[positions[pair]]].shape;
      const Shape& scales = graph.tensors[op.inputs[positions[pair + 1]]].shape;
      if (!weights.empty() && scales.size() == weights.size() && scales[0] == weights[0]) {
        op.rules.inputs[positions[pair + 1]][0] = op.rules.inputs[positions[pair]][0];
      }
    }
  }
}

class Reader {
 public:
  Reader(std::string bytes, const LoadOptions& options)
      : file_{opened(std::move(bytes), options)},
        model_{*tfl::GetModel(file_.bytes->data())},
        graph_{subgraph_at(model_, file_.main)},
        builder_{options},
        table_{file_.bytes, model_, graph_, builder_},
        operators_{entries_of(graph_.operators())} {}

  Graph read() {
    note_unread_fields(builder_, *file_.bytes, model_);
    check_fixed_names(builder_.options(), names_at(graph_.inputs()));
    builder_.expect_inputs(names_at(graph_.inputs()));
    for (const int64_t index : to_shape(graph_.inputs())) {
      table_.add_input(index);
    }
    const Names& stop_at = builder_.options().stop_at;
    passes::check_stop_names(stop_at, table_.names());
    const std::vector<bool> needed = stop_at.empty() ? std::vector(operators_.size(), true)
                                                     : passes::needed_nodes(connections(), stop_at);
    Inliner inliner{model_, builder_, table_, file_};
    for (int index = 0; index < size_of(operators_); ++index) {
      inliner.add_main_operator(index, needed[index]);
    }

    std::vector<TensorId> outputs;
    for (const std::string& name : stop_at.empty() ? names_at(graph_.outputs()) : stop_at) {
      const Names& all = table_.names();
      const int64_t index = std::find(all.begin(), all.end(), name) - all.begin();
      outputs.push_back(table_.id(index));
      note_stray_batch(index, outputs.back());
    }
    file_.inputs = to_shape(graph_.inputs());
    file_.outputs = to_shape(graph_.outputs());
    for (const int64_t index : inliner.conditions()) {
      if (!contains(outputs, table_.id(index))) {
        outputs.push_back(table_.id(index));
        file_.outputs.push_back(index);
      }
    }
    file_.tensors = table_.entries();
    file_.graph_names = table_.graph_names();
    give_first_values(model_, file_, table_, builder_);
    account_for_other_subgraphs(model_, file_, builder_);
    Graph graph = builder_.finish(outputs);
    tile_block_scales(graph);
    graph.tflite_file = std::make_shared<TfliteFile>(std::move(file_));
    graph.differs_from_file = !stop_at.empty() || builder_.inputs_were_resized();
    graph.is_precompiled =
        std::any_of(graph.operators.begin(), graph.operators.end(),
                    [](const Operator& op) { return op.sources.front().type == ethos_u_operator; });
    return graph;
  }

 private:
  [[nodiscard]] Names names_at(const flatbuffers::Vector<std::int32_t>* indices) const {
    Names names;
    for (const int64_t index : to_shape(indices)) {
      if (index != -1) {
        names.push_back(table_.name(index));
      }
    }
    return names;
  }

  [[nodiscard]] std::vector<passes::Connections> connections() const {
    std::vector<passes::Connections> all;
    for (int index = 0; index < size_of(operators_); ++index) {
      passes::Connections node{names_at(operators_[index]->inputs()),
                               names_at(operators_[index]->outputs())};
      if (type_of(model_, *operators_[index], index) == "ASSIGN_VARIABLE" && !node.inputs.empty()) {
        node.outputs = {node.inputs.front()};  // Any reader of the variable depends on this write.
      }
      all.push_back(std::move(node));
    }
    return all;
  }

  // If a model reshapes to -1 rows, a larger image silently becomes a batch of several results.
  // This function gives a notice when that happens.
  void note_stray_batch(int64_t index, TensorId id) {
    const Shape before = table_.recorded(index).shape;
    const Shape after = builder_.tensor(id).shape;
    const Shape inputs = to_shape(graph_.inputs());
    if (!builder_.inputs_were_resized() || before.empty() || after.empty() ||
        after[0] == before[0]) {
      return;
    }
    const Shape input = builder_.tensor(table_.id(inputs.front())).shape;
    if (!input.empty() && after[0] != input[0]) {
      builder_.notice(fmt::format(
          "at this input shape '{}' is {}, not {}: a pool or reshape in the file is fixed to the "
          "old size, so re-export the model for a true answer",
          table_.name(index), to_string(after), to_string(before)));
    }
  }

  TfliteFile file_;
  const tfl::Model& model_;
  const tfl::SubGraph& graph_;
  GraphBuilder builder_;
  TensorTable table_;
  std::vector<const tfl::Operator*> operators_;
};

}  // namespace
}  // namespace tflite_reader

Graph read_tflite(std::string bytes, const LoadOptions& options) {
  return tflite_reader::Reader{std::move(bytes), options}.read();
}

}  // namespace spillway::readers
