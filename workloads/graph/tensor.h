// A tensor of the graph: its shape, type, quantization and storage order.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/box.h"
#include "workloads/graph/values/elements.h"

namespace spillway::inline graph {

using TensorId = int;

inline constexpr int no_axis = -1;

enum class TensorRole {
  activation,
  constant,
  state,  // State is kept from one inference to the next.
};

struct Quantization {
  // There is one scale for the tensor, one for each channel, or none if it is not quantized.
  Values scales;
  std::vector<int64_t> zero_points;
  int axis = no_axis;  // The axis of the channels, if there are several scales.

  // Marks a tensor whose scale is not known before the model runs or is converted.
  static Quantization unknown() { return {{0}, {0}}; }

  [[nodiscard]] double scale(int64_t channel = 0) const {
    return scales[scales.size() == 1 ? 0 : channel];
  }
  [[nodiscard]] double zero(int64_t channel = 0) const {
    return zero_points.empty()
               ? 0
               : static_cast<double>(zero_points[zero_points.size() == 1 ? 0 : channel]);
  }

  bool operator==(const Quantization&) const = default;
};

// How weights are stored for an NPU that skips zeros or decompresses. They keep this form in every
// memory, and only that NPU and its like can read them.
struct Encoding {
  Bytes size;
  Bytes decoded;          // The size after any decoder: the values that are kept, and the metadata.
  Bytes metadata;         // It says where the values that are kept belong.
  double multiplied = 1;  // The share of the weights that an array multiplies.
  // The engines that can read them, by name, each with the share of its steps that is left.
  std::map<std::string, double> steps;

  bool operator==(const Encoding&) const = default;
};

class Contents;

struct Tensor {
  std::string name;
  Shape shape;  // The axes are in the source file's order.
  DataType type = DataType::float32;
  TensorRole role = TensorRole::activation;
  Quantization quantization;
  // An image has a channel axis, which is stored innermost whatever its place in `shape`.
  int channel_axis = no_axis;
  // The type in which the file uses a constant, input or output, if it is stored in another.
  std::optional<DataType> declared_type;
  // Constants with the same key share their stored bytes.
  std::optional<int64_t> storage_key;
  // Only small constants carry values, for shapes and other parameters.
  std::shared_ptr<const Values> values;
  std::shared_ptr<const Contents> contents;  // A constant of any size has contents.
  std::shared_ptr<const Tensor> original;    // A constant as it was before it was retyped.
  bool is_stand_in = false;                  // The values or the type are not the file's.
  std::string unsupported_reason;            // Why its values cannot be worked out, if so.
  bool is_pruned = false;                    // --sparsity has set some of its values to zero.
  double stated_zeros = 0;  // The user says that this share of an activation's values is zero.
  std::shared_ptr<const Encoding> encoding;
  // The constant that the file assigns to a state at start-up. Without one, a state starts at zero.
  std::shared_ptr<const Tensor> first_value;
  // No pool stores this constant, since it is among the `folded_inputs` of all its readers.
  bool is_folded = false;

  [[nodiscard]] int rank() const { return size_of(shape); }
  // These three give the room that it takes in memory, which an encoding changes.
  [[nodiscard]] Bytes bytes() const { return room_for(volume(shape)); }
  [[nodiscard]] Bytes bytes(const Box& region) const { return room_for(volume(region)); }
  [[nodiscard]] Bytes room_for(int64_t elements) const {
    return encoding ? encoded_room_for(elements) : bytes_of(type, elements);
  }
  // An encoding is taken to be even, so a part of the elements takes that part of its size.
  [[nodiscard]] Bytes encoded_room_for(int64_t elements) const;
  [[nodiscard]] bool is_constant() const { return role == TensorRole::constant; }
  [[nodiscard]] bool is_quantized() const { return !quantization.scales.empty(); }
  // Whether its integers stand for real numbers.
  [[nodiscard]] bool is_scaled() const { return is_quantized() && !is_float(type); }
  // Lists the axes as they lie in memory, the outermost first.
  [[nodiscard]] std::vector<int> storage_order() const;
};

// Lists the axes in storage order, without those of extent 1, which do not affect that order.
std::vector<int> significant_order(const Tensor& tensor);
bool is_row_major(const Tensor& tensor);

// Returns the scale and the zero point, if the tensor has just one of each and they are known.
std::optional<std::pair<double, int64_t>> uniform_scale(const Tensor& tensor);

// Whether a constant of this shape is small enough to carry its values.
bool carries_values(const Shape& shape);

// Rejects negative extents, and ranks and sizes past our limits.
void check_shape(const Shape& shape);

// Rejects scales that do not say which real numbers its integers stand for.
void check_scales(const Tensor& tensor);

// A tensor has one quantization, so a second that differs leaves it with an `unsupported_reason`.
void assign_scale(Tensor& tensor, const Quantization& quantization);

}  // namespace spillway::inline graph
