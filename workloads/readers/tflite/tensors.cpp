#include "workloads/readers/tflite/tensors.h"

#include "workloads/graph/values/contents.h"
#include "workloads/readers/fixed_inputs.h"

namespace spillway::readers::tflite_reader {
namespace {

// If the tensor is quantized in blocks, returns the indices of the tensors that hold the blocks'
// scales and zero points.
Shape block_indices(const tfl::Tensor& tensor) {
  const tfl::Quantization* quantization = tensor.quantization();
  if (quantization == nullptr) {
    return {};
  }
  if (const tfl::Blockwise* blocks = quantization->details_as_Blockwise()) {
    return {blocks->scales(), blocks->zero_points()};
  }
  const tfl::MultiAxis* blocks = quantization->details_as_MultiAxis();
  return blocks == nullptr ? Shape{} : Shape{blocks->scales(), blocks->zero_points()};
}

DataType element_type(int code) {
  static const std::map<int, DataType> types{
      {0, DataType::float32},  {1, DataType::float16},   {2, DataType::int32},
      {3, DataType::uint8},    {4, DataType::int64},     {6, DataType::boolean},
      {7, DataType::int16},    {8, DataType::complex64}, {9, DataType::int8},
      {10, DataType::float64}, {12, DataType::uint64},   {15, DataType::uint32},
      {16, DataType::uint16},  {17, DataType::int4},     {18, DataType::bfloat16},
      {20, DataType::uint4}};
  static const std::map<int, std::string> others{
      {5, "string"}, {11, "complex128"},    {13, "resource"},   {14, "variant"},
      {19, "int2"},  {21, "float8_e4m3fn"}, {22, "float8_e5m2"}};
  if (others.contains(code)) {
    reject("its elements are {}, which spillway does not support", others.at(code));
  }
  if (!types.contains(code)) {
    reject("TFLite element type {} is not one that spillway knows", code);
  }
  return types.at(code);
}

// Decodes the list from its bytes, because converters do not always align a vector of 64-bit
// numbers.
template <class Element>
Values to_values(const flatbuffers::Vector<Element>* list, DataType type) {
  if (list == nullptr) {
    return {};
  }
  return decode_values(
      {reinterpret_cast<const char*>(list->Data()), list->size() * sizeof(Element)}, type,
      list->size());
}

}  // namespace

Tensor recorded_tensor(const tfl::Tensor& source, const std::string& name) {
  return at_place(fmt::format("tensor '{}'", name), [&] {
    Tensor tensor{
        .name = name, .shape = to_shape(source.shape()), .type = element_type(source.type())};
    if (source.quantization() != nullptr && !is_float(tensor.type)) {
      tensor.quantization.scales = to_values(source.quantization()->scale(), DataType::float32);
      for (const double zero : to_values(source.quantization()->zero_point(), DataType::int64)) {
        tensor.quantization.zero_points.push_back(
            static_cast<int64_t>(std::clamp(zero, -1e9, 1e9)));
      }
      if (tensor.quantization.scales.size() > 1) {
        // Old converters give a bias its filter's axis.
        tensor.quantization.axis = tensor.rank() == 1 ? 0 : source.quantization()->axis();
      }
    }
    return tensor;
  });
}

std::string_view buffer_data(const std::string& file, const tfl::Model& model,
                             std::uint32_t index) {
  if (model.buffers() == nullptr || index >= model.buffers()->size()) {
    reject("refers to buffer {}, which the file does not have", index);
  }
  const tfl::Buffer& buffer = *model.buffers()->Get(index);
  if (buffer.offset() > 1) {
    if (buffer.offset() > file.size() || buffer.size() > file.size() - buffer.offset()) {
      reject("its data lies past the end of the file, which may be truncated");
    }
    return std::string_view{file}.substr(buffer.offset(), buffer.size());
  }
  if (buffer.data() == nullptr) {
    return {};
  }
  return {reinterpret_cast<const char*>(buffer.data()->Data()), buffer.data()->size()};
}

TensorTable::TensorTable(std::shared_ptr<const std::string> file, const tfl::Model& model,
                         const tfl::SubGraph& main, GraphBuilder& builder)
    : file_{std::move(file)}, model_{model}, builder_{&builder} {
  for (const tfl::Tensor* tensor : entries_of(main.tensors())) {
    append(main, *tensor, "");
  }
}

TensorTable::TensorTable(TensorTable other, GraphBuilder& builder) : TensorTable{std::move(other)} {
  builder_ = &builder;
}

int64_t TensorTable::append(const tfl::SubGraph& owner, const tfl::Tensor& tensor,
                            const std::string& prefix) {
  std::string name = prefix + printable(flatbuffers::GetString(tensor.name()));
  while (name.empty() || !taken_names_.insert(name).second) {
    name = fmt::format("{}_{}", name.empty() ? "tensor" : name, names_.size());
  }
  names_.push_back(name);
  entries_.push_back(&tensor);
  owners_.push_back(&owner);
  return size_of(entries_) - 1;
}

const tfl::Tensor& TensorTable::entry(int64_t index) const {
  if (index < 0 || index >= size_of(entries_)) {
    reject("refers to tensor {}, but the file has {}", index, entries_.size());
  }
  return *entries_[index];
}

const std::string& TensorTable::name(int64_t index) const {
  static_cast<void>(entry(index));
  return names_[index];
}

Tensor TensorTable::recorded(int64_t index) const {
  const tfl::Tensor& source = entry(index);
  return recorded_tensor(source, names_[index]);
}

bool TensorTable::has_fixed_shape(int64_t index) const {
  const Shape signature = to_shape(entry(index).shape_signature());
  return signature.empty() ||
         std::find(signature.begin() + 1, signature.end(), -1) == signature.end();
}

void TensorTable::add_input(int64_t index) {
  Tensor tensor = recorded(index);
  if (!has_fixed_shape(index)) {
    tensor.shape = to_shape(entry(index).shape_signature());
  }
  const auto& fixed = builder_->options().fixed_inputs;
  bind(index, fixed.contains(tensor.name)
                  ? builder_->add_tensor(fixed_input(tensor, fixed.at(tensor.name)))
                  : builder_->add_input(tensor));
}

void TensorTable::bind(int64_t index, TensorId id) {
  note_unused_scales(index);
  ids_[index] = id;
}

void TensorTable::note_unused_scales(int64_t index) const {
  const tfl::Quantization* quantization = entry(index).quantization();
  if (quantization == nullptr) {
    return;
  }
  if (quantization->details_type() != tfl::Details::NONE &&
      (block_indices(entry(index)).empty() ||
       buffer_data(*file_, model_, entry(index).buffer()).empty())) {
    builder_->notice(fmt::format(
        "the details of how '{}' is quantized are not read, so its scales are not counted",
        names_[index]));
  }
  const Values scales = to_values(quantization->scale(), DataType::float32);
  if (!scales.empty() && scales != Values{0} && is_float(element_type(entry(index).type()))) {
    builder_->notice("the scales that the file gives to floating-point tensors are not used");
  }
}

void TensorTable::add_block_scales(int64_t index) {
  const Shape wanted = block_indices(entry(index));
  for (std::size_t position = 0; position < wanted.size(); ++position) {
    const int64_t sibling = wanted[position];
    const bool exists = sibling >= 0 && sibling < owners_[index]->tensors()->size();
    const tfl::Tensor* scales =
        exists ? owners_[index]->tensors()->Get(static_cast<flatbuffers::uoffset_t>(sibling))
               : nullptr;
    const int64_t found = std::ranges::find(entries_, scales) - entries_.begin();
    if (found < size_of(entries_) && !buffer_data(*file_, model_, entry(found).buffer()).empty()) {
      if (!ids_.contains(found)) {
        bind(found, add_stored(found));
      }
      block_scales_[ids_.at(index)].push_back(ids_.at(found));
    } else if (position == 0 || sibling > 0) {  // Zero points may be left out, or be -1.
      reject("tensor '{}': the {} of its blocks are in tensor {}, which is not a constant",
             names_[index], position == 0 ? "scales" : "zero points", sibling);
    }
  }
}

bool TensorTable::has_value(int64_t index) const {
  return ids_.contains(index) || !buffer_data(*file_, model_, entry(index).buffer()).empty();
}

std::map<int64_t, std::string> TensorTable::graph_names() const {
  std::map<int64_t, std::string> names;
  for (const auto& [index, id] : ids_) {
    names[index] = builder_->tensor(id).name;
  }
  return names;
}

TensorId TensorTable::add_stored(int64_t index) {
  const tfl::Tensor& source = entry(index);
  Tensor tensor = recorded(index);
  at_place(fmt::format("tensor '{}'", tensor.name), [&] {
    check_shape(tensor.shape);
    tensor.role = source.is_variable() ? TensorRole::state : TensorRole::constant;
    if (source.is_variable()) {
      // Only the kernel that owns it knows how it changes.
      tensor.unsupported_reason = "it is state, which is kept between inferences";
      return;
    }
    if (source.external_buffer() != 0) {
      reject("its data is in another file; export the model with its weights inside");
    }
    const std::string_view data = buffer_data(*file_, model_, source.buffer());
    tensor.storage_key = source.buffer();
    tensor.contents = std::make_shared<Contents>(data, file_);
    if (const tfl::Sparsity* sparsity = source.sparsity()) {
      tensor.contents =
          std::make_shared<Contents>([sparsity, data, file = file_](const Tensor& self) {
            return densify(self, *sparsity, data);
          });
      builder_->notice("sparse weights are counted at their dense size, as kernels read them");
    } else if (data.empty() && volume(tensor.shape) > 0) {
      reject("has no data, and no earlier operator produces it");
    } else if (Bytes{static_cast<int64_t>(data.size())} < tensor.bytes()) {
      reject("has {} bytes of data, but {} {} needs {}", data.size(), to_string(tensor.shape),
             to_string(tensor.type), tensor.bytes().count);
    } else if (carries_values(tensor.shape)) {
      tensor.values =
          std::make_shared<Values>(decode_values(data, tensor.type, volume(tensor.shape)));
    }
  });
  return builder_->add_tensor(std::move(tensor));
}

TensorId TensorTable::id(int64_t index) {
  if (!ids_.contains(index)) {
    bind(index, add_stored(index));
    add_block_scales(index);
  }
  return ids_.at(index);
}

TensorId TensorTable::variable(int64_t handle, Tensor model) {
  if (!handles_.contains(handle)) {
    reject("'{}' is not the handle of a variable", name(handle));
  }
  const std::string& variable_name = handles_.at(handle);
  if (!variables_.contains(variable_name)) {
    model.name = variable_name;
    model.role = TensorRole::state;
    model.storage_key.reset();
    model.values.reset();
    model.contents.reset();
    variables_[variable_name] = builder_->add_tensor(std::move(model));
  }
  return variables_.at(variable_name);
}

}  // namespace spillway::readers::tflite_reader
