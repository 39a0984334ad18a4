// Says who reads each constant of a schedule, and so how it can be cut into parts and from which
// pools those can be read.
#pragma once

#include "planner/schedule/schedule.h"

namespace spillway::planner {

// A constant can be cut along `axis` at any multiple of `unit`.
struct WeightCut {
  int axis = 0;
  int64_t unit = 1;
};

// Its functions take the constant that owns the storage, and count the readers of its views too.
class WeightReaders {
 public:
  struct Reader {
    int stage = 0;
    const Step* step = nullptr;
    int position = 0;  // The constant's place among the operator's inputs.
  };

  // It refers to the schedule's stages.
  WeightReaders(const Graph& graph, const Schedule& schedule);

  // They are in the schedule's order.
  [[nodiscard]] const std::vector<Reader>& of(TensorId id) const { return readers_[id]; }
  [[nodiscard]] std::optional<WeightCut> cut_along(TensorId id, int axis) const;
  // The cut along the outermost axis that allows one.
  [[nodiscard]] std::optional<WeightCut> best_cut(TensorId id) const;
  // Whether it has readers, and all could take it from this pool instead of from its store.
  [[nodiscard]] bool can_read_from(TensorId id, const Platform& platform, PoolKind pool) const;

 private:
  [[nodiscard]] int64_t unit_in_place(const Reader& reader, int axis) const;

  const Graph& graph_;
  const std::vector<Stage>& stages_;
  std::vector<std::vector<Reader>> readers_;
  std::vector<bool> has_views_;
};

// The positions in `Schedule::weight_parts` of a constant's parts. It is empty if there are none.
Range parts_of(const Schedule& schedule, TensorId id);

// The axis along which a part is less than its whole tensor, or `no_axis`.
int cut_axis(const Tensor& tensor, const Box& region);

}  // namespace spillway::planner
