// Says which engines can run an operator or a transfer, and makes the choices among them that all
// planners share.
#pragma once

#include "planner/plan/plan.h"
#include "planner/schedule/schedule.h"

namespace spillway::planner {

// Returns why an engine cannot run an operator, or nothing if it can. The engine must also reach
// the fast pool, and the weights pool if it reads them in place.
std::optional<std::string> unsupported_reason(const Graph& graph, const Operator& op,
                                              const EngineSpec& engine, WeightUse weights);

// The engines that can run an operator, NPUs first. Rejects the platform if there is none.
std::vector<int> engines_for(const Graph& graph, const Platform& platform, const Operator& op,
                             WeightUse weights);

// Returns a direct step if the only engines that can run the operator work from the slow pool.
std::optional<Step> direct_step(const Graph& graph, const Platform& platform, OperatorId op);

// A gather's indices may point anywhere, so its table cannot be tiled. This returns a step in which
// a core picks the elements from the table in the slow pool, if that is possible.
std::optional<Step> direct_gather_step(const Graph& graph, const Platform& platform, OperatorId id);

// The step of a view that shares its input's buffer.
Step alias_step(const Graph& graph, const Platform& platform, OperatorId op);

// Whether several engines can each make a part of the operator's output.
bool can_be_shared(const Graph& graph, const Operator& op);

// The graph's operators in order, each on the first NPU that can run it, or else the first core.
std::vector<Step> steps_in_file_order(const Graph& graph, const Platform& platform,
                                      bool alias_views, WeightUse weights);

// Returns the first DMA engine that reaches both pools, or else the first core.
std::optional<int> copy_engine(const Platform& platform, PoolKind from, PoolKind to);

// Returns the engine that moves data between the fast pool and `other`. Only a core can unpack.
std::optional<int> transfer_engine(const Platform& platform, CommandKind kind, PoolKind other);

// Cuts an operator's command into one for each engine, in proportion to their peak rates. An engine
// whose share is empty gets none. Partial sums all stay on the first engine. No cut falls inside
// a byte of 4-bit weights.
std::vector<Command> share_out(const Graph& graph, const Platform& platform,
                               const EngineSet& engine_set, Command command);

}  // namespace spillway::planner
