// Collects the buffers and commands of a plan, in an order in which they could run one by one.
#pragma once

#include "planner/plan/plan.h"
#include "planner/schedule/layout/layout.h"

namespace spillway::planner {

class PlanBuilder {
 public:
  PlanBuilder(const Graph& graph, const Platform& platform, const Schedule& schedule,
              const Layout& layout);

  [[nodiscard]] const Graph& graph() const { return graph_; }

  // The buffer that holds all of a tensor, or `no_buffer` for a streamed input. The first call for
  // a kept constant also adds its load.
  BufferId whole_buffer(TensorId tensor);
  BufferId add_buffer(int slot, TensorId tensor, Box region, Ring ring = {});
  BufferId add_sums(int slot, TensorId tensor, Box region);

  // These copy a region between a buffer in the fast pool and the place where its tensor lives.
  void load(BufferId buffer, const Box& region);
  void store(BufferId buffer, const Box& region);

  // Adds `command` for the step's operator, or a share of it for each engine of the step's set.
  void add_step(const Step& step, Command command);

  // Copies the relayed weights that the coming stage is the first to read.
  void relay_weights();
  void end_stage() { ++plan_.stages; }
  Plan finish();

 private:
  void add_weight_parts();
  void load_parts(BufferId buffer, const Box& region);
  // A command that reads several parts of a constant in place becomes one command for each.
  [[nodiscard]] std::vector<Command> divide_at_cuts(Command command) const;
  BufferId add_to_weights_pool(Buffer buffer);
  BufferId packed_block(TensorId tensor, const Box& region);
  BufferId home_buffer(TensorId tensor);
  BufferId kept_buffer(TensorId owner);
  void load_from_home(BufferId buffer, const Box& region);
  void add_transfer(CommandKind kind, BufferId from, BufferId to, TensorId tensor,
                    const Box& region);
  void add_command(Command command, bool joins_previous = false);

  const Graph& graph_;
  const Platform& platform_;
  const Schedule& schedule_;
  const Layout& layout_;
  std::vector<BufferId> whole_buffers_;                          // By owner.
  std::map<std::pair<TensorId, std::string>, BufferId> packed_;  // By tensor and region.
  std::map<TensorId, BufferId> kept_;                            // By owner.
  std::map<TensorId, std::vector<BufferId>> parts_;  // Where the parts of a cut constant are read.
  std::multimap<int, std::pair<BufferId, BufferId>> relays_;  // From and to, by stage.
  // These three place the packed blocks.
  ByPool<Bytes> weights_ends_;
  ByPool<Bytes> scales_sizes_;
  std::vector<int64_t> scale_counts_;
  std::vector<bool> joins_previous_;  // Whether each command is a further share of the same tile.
  Plan plan_;
};

void lower_depth_first(const Stage& stage, const Layout::OfStage& placed, PlanBuilder& builder);

}  // namespace spillway::planner
