// Maps the tensors of a TFLite file to the tensors of the graph that is being built.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include <schema_generated.h>

#include "workloads/readers/builder/builder.h"

namespace spillway::readers::tflite_reader {

template <class Element>
Shape to_shape(const flatbuffers::Vector<Element>* list) {
  return list == nullptr ? Shape{} : Shape(list->begin(), list->end());
}

template <class Table>
std::vector<const Table*> entries_of(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list) {
  return list == nullptr ? std::vector<const Table*>{}
                         : std::vector<const Table*>(list->begin(), list->end());
}

// An operator of any subgraph, with its operands as indices in the `TensorTable`.
struct FlatOperator {
  const tfl::Operator* source = nullptr;  // This is null for a copy that the inliner added.
  std::string type;
  std::string name;  // This is the operator's name in our graph.
  Shape inputs;
  Shape outputs;
  Shape intermediates;
};

// Returns the dense bytes of a sparse constant, given the elements that the file stores.
std::string densify(const Tensor& constant, const tfl::Sparsity& sparsity, std::string_view stored);

// Returns a tensor with the shape, type and scales that the file records.
Tensor recorded_tensor(const tfl::Tensor& source, const std::string& name);

std::string_view buffer_data(const std::string& file, const tfl::Model& model, std::uint32_t index);

// A table of the file's tensors. The main subgraph's come first, at their indices in the file, and
// those of each inlined call follow.
class TensorTable {
 public:
  TensorTable(std::shared_ptr<const std::string> file, const tfl::Model& model,
              const tfl::SubGraph& main, GraphBuilder& builder);
  // Copies a table, for use with a copy of its builder.
  TensorTable(TensorTable other, GraphBuilder& builder);

  // Appends a tensor of a called subgraph, and returns its index in the table.
  int64_t append(const tfl::SubGraph& owner, const tfl::Tensor& tensor, const std::string& prefix);

  [[nodiscard]] const std::string& file() const { return *file_; }
  [[nodiscard]] const std::vector<const tfl::Tensor*>& entries() const { return entries_; }
  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] const std::string& name(int64_t index) const;
  // Returns a tensor with the name, shape, type and scales that the file records.
  [[nodiscard]] Tensor recorded(int64_t index) const;
  [[nodiscard]] bool has_fixed_shape(int64_t index) const;

  void add_input(int64_t index);
  void bind(int64_t index, TensorId id);
  // Returns the tensor's id in the graph. A constant or a variable is added on its first use.
  TensorId id(int64_t index);
  // Returns whether the tensor has data in the file or is already in the graph. A kernel's scratch
  // tensor has neither.
  [[nodiscard]] bool has_value(int64_t index) const;
  // Returns the graph's name for each tensor that has been added to it, by the tensor's index.
  [[nodiscard]] std::map<int64_t, std::string> graph_names() const;

  // For weights that are quantized in blocks, returns the constants that hold their scales and zero
  // points.
  std::vector<TensorId>& block_scales(TensorId weights) { return block_scales_[weights]; }

  // These two functions implement resource variables. All handles with the same name refer to one
  // state tensor, which takes the shape of `model` on its first use.
  void name_handle(int64_t index, const std::string& variable) { handles_[index] = variable; }
  TensorId variable(int64_t handle, Tensor model);
  [[nodiscard]] const std::map<std::string, TensorId>& variables() const { return variables_; }

 private:
  [[nodiscard]] const tfl::Tensor& entry(int64_t index) const;
  TensorId add_stored(int64_t index);
  void add_block_scales(int64_t index);
  void note_unused_scales(int64_t index) const;

  std::shared_ptr<const std::string> file_;
  const tfl::Model& model_;
  GraphBuilder* builder_;
  std::vector<const tfl::Tensor*> entries_;
  std::vector<const tfl::SubGraph*> owners_;
  Names names_;
  std::set<std::string> taken_names_;
  std::map<TensorId, std::vector<TensorId>> block_scales_;
  std::map<int64_t, TensorId> ids_;
  std::map<int64_t, std::string> handles_;
  std::map<std::string, TensorId> variables_;
};

}  // namespace spillway::readers::tflite_reader
