// Lowers a depth-first stage by running its loop nest, and emitting a command for each piece. The
// state is the current piece and buffer of each operand.
//  1. On entering a tile of an outer loop, renew the operands whose innermost loop that is: load an
//     input, or compute an intermediate and store it if it is exported.
//  2. A strip is one tile of each outer loop. Within it, renew the operands in the order of the
//     innermost loop's pieces. A piece of the iteration space runs the root.
//  3. If the innermost loop cuts up a sum, the root accumulates each piece and then finishes. A
//     normalisation finishes in a second pass over the strip.
//  4. A softmax that is split follows that loop too. Online, it exponentiates each block, and the
//     root rescales its sums. Otherwise it accumulates in a first pass over the strip, which the
//     root sits out, and finishes each block in the second.
#include "planner/schedule/lowering/plan_builder.h"
#include "workloads/graph/analyses/online_softmax.h"

namespace spillway::planner {
namespace {

using Role = FusionGroup::Operand::Role;

class DepthFirstLowering {
 public:
  DepthFirstLowering(const Stage& stage, const Layout::OfStage& placed, PlanBuilder& builder)
      : stage_{stage},
        placed_{placed},
        builder_{builder},
        nest_{placed.loops->nest()},
        group_{nest_.group()},
        innermost_{size_of(nest_.tilings()) - 1} {
    for (const FusionGroup::Operand& operand : group_.operands()) {
      State state{.region = operand.needed, .fresh = operand.needed};
      if (operand.role != Role::space && placed.slots.contains(operand.tensor)) {
        state.slot = placed.slots.at(operand.tensor);
        state.window = window_in(stage, nest_, size_of(states_));
      } else if (operand.role != Role::space) {
        state.buffer = builder.whole_buffer(operand.tensor);
      }
      states_.push_back(std::move(state));
    }
  }

  void lower() { enter(-1); }

 private:
  struct State {
    Box region;  // The operand's current piece.
    Box fresh;   // The part of that piece which no earlier one had.
    // How many loops that it does not follow are past their first tile. While any is, the piece has
    // been stored before.
    int repeating_loops = 0;
    BufferId buffer = no_buffer;
    int slot = Layout::none;
    Window window;
    int64_t uses = 0;
  };

  // Resident weights are loaded once, outside all the loops.
  [[nodiscard]] int level_of(int operand) const {
    const bool is_resident =
        stage_.weights == WeightUse::resident && group_.tensor_of(operand).is_constant();
    return is_resident ? -1 : nest_.level(operand);
  }

  // Renews what has changed with the loop at `level`, and runs the loops inside it.
  void enter(int level) {
    for (int operand = 0; operand < size_of(states_); ++operand) {
      if (level_of(operand) == level) {
        renew(operand);
      }
    }
    if (level + 1 < innermost_) {
      run_outer_loop(level + 1);
    } else if (level < innermost_) {
      run_strip();
    }
  }

  void move_to(const AxisTiling& tiling, const AxisTiling::Piece& piece) {
    const int axis = tiling.usage[piece.operand].axis;
    states_[piece.operand].region[axis] = piece.range;
    states_[piece.operand].fresh[axis] = {piece.first_new, piece.range.end};
  }

  void run_outer_loop(int level) {
    const AxisTiling& tiling = *nest_.tilings()[level];
    const auto count_as_repeating = [&](int change) {
      for (std::size_t operand = 0; operand < states_.size(); ++operand) {
        states_[operand].repeating_loops += tiling.usage[operand].axis == no_axis ? change : 0;
      }
    };
    for (const AxisTiling::Piece& piece : tiling.pieces) {
      move_to(tiling, piece);
      if (group_.operands()[piece.operand].role == Role::space) {
        const int is_repeat = piece.range.begin > 0 ? 1 : 0;
        count_as_repeating(is_repeat);
        enter(level);
        count_as_repeating(-is_repeat);
      }
    }
  }

  void run_strip() {
    if (!nest_.accumulates()) {
      run_innermost_loop();
      return;
    }
    const Box tile = output_tile(true);
    sums_ = builder_.add_sums(placed_.sums, group_.space().tensor, tile);
    if (group_.splits_softmax()) {
      statistics_ =
          builder_.add_sums(placed_.statistics, group_.operands()[softmax_].tensor, softmax_rows());
    }
    root_kind_ = CommandKind::accumulate;
    if (nest_.has_two_passes()) {
      is_first_pass_ = true;
      run_innermost_loop();
      is_first_pass_ = false;
    }
    if (!group_.normalises()) {
      run_innermost_loop();
    }
    root_kind_ = CommandKind::finish;
    group_.normalises() ? run_innermost_loop() : run_root();
  }

  void run_innermost_loop() {
    const AxisTiling& tiling = *nest_.tilings().back();
    const auto takes_part = [this](int operand) {
      return level_of(operand) == innermost_ &&
             (!is_first_pass_ || operand == softmax_ || nest_.feeds_sums(operand));
    };
    for (int operand = 0; operand < size_of(states_); ++operand) {
      State& state = states_[operand];
      if (takes_part(operand) && state.window.ring > 0) {
        const int axis = tiling.usage[operand].axis;
        state.region[axis] = group_.operands()[operand].needed[axis];
        state.buffer = builder_.add_buffer(state.slot, group_.operands()[operand].tensor,
                                           state.region, {axis, state.window.ring});
      }
    }
    for (const AxisTiling::Piece& piece : tiling.pieces) {
      if (takes_part(piece.operand)) {
        move_to(tiling, piece);
        renew(piece.operand);
      }
    }
  }

  void renew(int index) {
    const FusionGroup::Operand& operand = group_.operands()[index];
    State& state = states_[index];
    if (operand.role == Role::space) {
      run_root();
      return;
    }
    if (index == softmax_ && is_first_pass_) {
      gather_statistics();
      return;
    }
    const bool has_window = state.slot != Layout::none;
    if (has_window && state.window.ring == 0) {
      const int slot = state.slot + static_cast<int>(state.uses++ % state.window.slots);
      state.buffer = builder_.add_buffer(slot, operand.tensor, state.region);
    }
    if (operand.role == Role::input && has_window) {
      builder_.load(state.buffer, state.region);
    } else if (operand.role == Role::intermediate && volume(state.region) > 0) {
      Command command{
          .kind = CommandKind::compute, .region = state.region, .writes = {state.buffer}};
      if (index == softmax_) {
        command.kind = is_online() ? CommandKind::exponentiate : CommandKind::finish;
        (is_online() ? command.statistics : command.sums) = statistics_;
      }
      add_step(operand.producer, std::move(command));
      export_piece(index);
    }
  }

  [[nodiscard]] bool is_online() const { return group_.softmax_form() == SoftmaxForm::online; }
  [[nodiscard]] int row_axis() const { return nest_.tilings().back()->usage[softmax_].axis; }

  // The region of the softmax's output that the present strip's statistics are for.
  [[nodiscard]] Box softmax_rows() const {
    Box rows = states_[softmax_].region;
    rows[row_axis()] = group_.operands()[softmax_].needed[row_axis()];
    return is_online() ? statistics_region(rows, row_axis()) : rows;
  }

  void gather_statistics() {
    if (const Box& block = states_[softmax_].region; volume(block) > 0) {
      add_step(group_.softmax(), {.kind = CommandKind::accumulate,
                                  .region = softmax_rows(),
                                  .writes = {no_buffer},
                                  .part = block[row_axis()],
                                  .sums = statistics_});
    }
  }

  void export_piece(int index) {
    const State& state = states_[index];
    if (group_.operands()[index].is_exported && state.slot != Layout::none &&
        state.repeating_loops == 0 && !is_first_pass_) {
      builder_.store(state.buffer, state.fresh);
    }
  }

  // The current piece of the space, as a region of the root's output.
  [[nodiscard]] Box output_tile(bool is_for_sums) const {
    Box region = states_.back().region;
    if (is_for_sums && group_.normalises()) {
      region[group_.summed_axis()] = group_.space().needed[group_.summed_axis()];
    }
    region.resize(group_.graph().tensors[group_.space().tensor].rank());
    return region;
  }

  void run_root() {
    const bool accumulates = root_kind_ == CommandKind::accumulate;
    const auto outputs =
        std::span{group_.members().back().edges}.subspan(group_.root().inputs.size());
    Command command{.kind = root_kind_, .region = output_tile(accumulates), .sums = sums_};
    command.part = accumulates ? states_.back().region[group_.summed_axis()] : Range{};
    if (is_online()) {
      command.online_input = group_.root_input_of(softmax_);
      command.statistics = statistics_;
    }
    for (const FusionGroup::Edge& output : outputs) {
      command.writes.push_back(accumulates ? no_buffer : states_[output.operand].buffer);
    }
    add_step(size_of(group_.members()) - 1, std::move(command));
    for (const FusionGroup::Edge& output : outputs) {
      if (!accumulates) {
        export_piece(output.operand);
      }
    }
  }

  void add_step(int member, Command command) {
    const Step& step = stage_.steps[member];
    for (std::size_t i = 0; i < group_.graph().operators[step.op].inputs.size(); ++i) {
      command.reads.push_back(states_[group_.members()[member].edges[i].operand].buffer);
    }
    builder_.add_step(step, std::move(command));
  }

  const Stage& stage_;
  const Layout::OfStage& placed_;
  PlanBuilder& builder_;
  LoopNest nest_;
  const FusionGroup& group_;
  int innermost_;
  std::vector<State> states_;  // By operand.
  CommandKind root_kind_ = CommandKind::compute;
  bool is_first_pass_ = false;  // The innermost loop is in the first of two passes.
  BufferId sums_ = no_buffer;
  // The result of the softmax, if that is split, and what it remembers of the strip's rows.
  int softmax_ =
      group_.splits_softmax() ? group_.members()[group_.softmax()].result : FusionGroup::none;
  BufferId statistics_ = no_buffer;
};

}  // namespace

void lower_depth_first(const Stage& stage, const Layout::OfStage& placed, PlanBuilder& builder) {
  DepthFirstLowering{stage, placed, builder}.lower();
}

}  // namespace spillway::planner
