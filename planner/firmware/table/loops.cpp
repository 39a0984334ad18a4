// Loops are found from the inside out, as tandem repeats. Each item has a shape, which is a number
// that stands for all of it but its positions. A sweep folds the repeats of one period, and after
// any fold the sweeps start again from the shortest period.
//
// Any two turns have even steps. So tiles that alternate between two buffers become a loop of two
// turns, and those loops are then folded in their turn.
#include "planner/firmware/table/loops.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "support/box.h"

namespace spillway::firmware {

namespace {

// Whether a field says where a tile lies, and so may change from turn to turn.
constexpr bool is_position(int field) {
  if (field < Call::views) {
    return field >= Call::origin;
  }
  const int of_view = (field - Call::views) % Call::view_fields;
  return of_view == Call::offset || of_view == Call::ring_position;
}

class LoopFolder {
 public:
  explicit LoopFolder(const std::vector<Call>& calls) {
    std::map<std::pair<Call::Head, Call::Fields>, int> known;
    for (const Call& call : calls) {
      Call::Fields fixed = call.fields;
      for (int field = 0; field < Call::field_count; ++field) {
        fixed[field] = is_position(field) ? 0 : fixed[field];
      }
      const auto [entry, is_new] = known.try_emplace({call.head, fixed}, size_of(depths_));
      if (is_new) {
        depths_.push_back(0);
      }
      shapes_.push_back(entry->second);
      items_.emplace_back().calls = {call};
    }
  }

  std::vector<Item> fold() {
    // A longer body is rare, and each further period costs a sweep. The limit was chosen by hand.
    constexpr int max_period = 512;
    for (int period = 1; period <= max_period && 2 * period <= size_of(items_);) {
      period = sweep(period) ? 1 : period + 1;
    }
    return std::move(items_);
  }

 private:
  [[nodiscard]] bool has_even_steps(int first, int second, int third) const {
    for (std::size_t call = 0; call < items_[first].calls.size(); ++call) {
      const auto fields = [&](int item) -> const auto& {
        return items_[item].calls[call].fields;
      };
      for (int field = 0; field < Call::field_count; ++field) {
        if (fields(first)[field] + fields(third)[field] != 2 * fields(second)[field]) {
          return false;
        }
      }
    }
    return true;
  }

  // How many turns a loop would have whose body is `period` items from `first` on.
  [[nodiscard]] int turns_from(int first, int period) const {
    int end = first + period;
    while (end < size_of(items_) && shapes_[end] == shapes_[end - period] &&
           depths_[shapes_[end]] < max_loop_depth &&
           (end < first + 2 * period || has_even_steps(end - 2 * period, end - period, end))) {
      ++end;
    }
    return (end - first) / period;
  }

  std::pair<Item, int> make_loop(int first, int period, int turns) {
    Item loop;
    loop.count = turns;
    Shape key{turns};
    int depth = 0;
    for (int index = first; index < first + period; ++index) {
      key.push_back(shapes_[index]);
      depth = std::max(depth, depths_[shapes_[index]] + 1);
      const std::vector<Call> calls = std::exchange(items_[index].calls, {});
      for (std::size_t call = 0; call < calls.size(); ++call) {
        Call::Fields& step = loop.steps.emplace_back();
        std::ranges::transform(items_[index + period].calls[call].fields, calls[call].fields,
                               step.begin(), std::minus{});
        key.insert(key.end(), step.begin(), step.end());
      }
      loop.calls.insert(loop.calls.end(), calls.begin(), calls.end());
      loop.body.push_back(std::move(items_[index]));
    }
    const auto [entry, is_new] = loop_shapes_.try_emplace(std::move(key), size_of(depths_));
    if (is_new) {
      depths_.push_back(depth);
    }
    return {std::move(loop), entry->second};
  }

  // The list shrinks in place, since a fold reads only items that come after those it has written.
  bool sweep(int period) {
    int kept = 0;
    const int count = size_of(items_);
    for (int first = 0; first < count; ++kept) {
      const int turns = turns_from(first, period);
      // Two turns prove little, and must not take the start of a longer loop.
      if (turns > 2 || (turns == 2 && turns_from(first + period, period) <= 2)) {
        std::tie(items_[kept], shapes_[kept]) = make_loop(first, period, turns);
        first += period * turns;
        continue;
      }
      if (kept != first) {
        items_[kept] = std::move(items_[first]);
        shapes_[kept] = shapes_[first];
      }
      ++first;
    }
    items_.resize(kept);
    shapes_.resize(kept);
    return kept < count;
  }

  std::vector<Item> items_;
  std::vector<int> shapes_;  // By item.
  std::vector<int> depths_;  // By shape: how deeply its loops nest.
  std::map<Shape, int> loop_shapes_;
};

}  // namespace

std::vector<Item> fold_loops(const std::vector<Call>& calls) {
  return LoopFolder{calls}.fold();
}

}  // namespace spillway::firmware
