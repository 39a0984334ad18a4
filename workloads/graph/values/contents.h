// The bytes of constants, which come from the model's file, from folding, or from a seeded
// generator.
#pragma once

#include <functional>
#include <string_view>

#include "workloads/graph/values/tensor_slice.h"

namespace spillway::inline graph {

// A constant's bytes, in its storage order. Nothing is read or worked out until they are asked for.
class Contents {
 public:
  // A maker is given the constant as it is at that time, since readers settle types and scales
  // late.
  using Maker = std::function<std::string(const Tensor&)>;

  // `owner` keeps the bytes alive.
  Contents(std::string_view bytes, std::shared_ptr<const void> owner)
      : view_{bytes}, owner_{std::move(owner)} {}
  // `depth` counts the makers that this one calls, one within another.
  explicit Contents(Maker make, int depth = 0) : make_{std::move(make)}, depth_{depth} {}

  [[nodiscard]] std::string_view bytes(const Tensor& constant) const;
  [[nodiscard]] int depth() const { return depth_; }

 private:
  std::string_view view_;
  std::shared_ptr<const void> owner_;
  Maker make_;
  int depth_ = 0;
  mutable std::optional<std::string> made_;
};

// These return all of a constant. They reject, by name, one whose values cannot be worked out.
std::string_view bytes_of(const Tensor& constant);
TensorSlice values_of(const Tensor& constant);

// Draws numbers from a bell curve with about this mean and deviation. They depend only on `name`
// and `seed`.
Values seeded_values(std::string_view name, std::uint64_t seed, int64_t count, double mean,
                     double deviation);

// Gives seeded values to a float32 constant of which the model has only the shape.
void seed_contents(Tensor& constant, double mean, double deviation);

// Changes a tensor's type as a converter would. Integers get a scale that is not known yet.
void retype(Tensor& tensor, DataType type);

// The scale of a constant that `retype` made an integer one.
Quantization retyped_scale(const Tensor& constant);

}  // namespace spillway::inline graph
