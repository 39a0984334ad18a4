// What a real runtime makes of a model: which operators it takes, where it puts each tensor, and
// what else it keeps.
#pragma once

#include <set>

#include "models/work/overheads.h"
#include "models/work/runtime_target.h"
#include "workloads/graph/graph.h"

namespace spillway::runtimes {

// An operator that the runtime cannot run at all.
struct Refusal {
  std::optional<OperatorId> op;  // Empty if our reader folds the operator away.
  std::string subject;           // Such as "operator 3 (DENSIFY)".
  std::string reason;            // Such as "TensorFlow Lite Micro has no such operator".
  std::string remedy;            // Such as "convert the model without sparse weights".
};

enum class BlockUse {
  // The block holds `tensor`. Inside a cascade it holds only a few rows of it.
  tensor,
  // A second copy of `tensor`, which is made just before operator `last` and is read in place of
  // the first: an input with its padding, widened weights, or weights buffered for a cascade.
  copy,
  scratch,  // The working memory of the kernel of operator `first`.
  other,    // A tensor that only the runtime has, such as one between the steps of an operator.
};

// A range of the planned part of the arena, with its lifetime.
struct ArenaBlock {
  BlockUse use = BlockUse::tensor;
  std::string name;
  std::optional<TensorId> tensor;
  OperatorId first = 0;  // The block is live from `first` to `last`, both included.
  OperatorId last = 0;
  Bytes offset;
  Bytes size;
  // Tensors with the same number are one piece of storage to the runtime: parts of a whole, or the
  // same values before and after an operator that it has found to do nothing.
  std::optional<int> storage;
};

// Operators that follow each other in the graph and run together. Only the last one's result is
// used outside the group.
struct OperatorGroup {
  OperatorId first = 0;
  OperatorId last = 0;
  // In a cascade, each stripe makes this many rows of the last output. It is zero for a chain,
  // whose operators make one pass together, so that the tensors between them have no block.
  int64_t stripe_rows = 0;
};

struct Deployment {
  // The graph's operators in the order in which the runtime runs them, or empty if that is the
  // graph's own order. Every OperatorId below is a position in this order, so the graph must be
  // sorted to match.
  std::vector<OperatorId> order;

  // A compiler of our own gives the graph as its kernels need it, with the same operators.
  std::shared_ptr<const Graph> prepared;

  std::vector<Refusal> refusals;
  bool compiles_for_npu = false;  // If so, the runtime and not a planner chooses the engines.
  // Why the runtime keeps each of these operators from its NPU, which gets all of the others.
  std::map<OperatorId, std::string> host_reasons;
  // The operators that run inside a neighbour's pass. If the model leaves this unset, the runtime's
  // `fuses` alone decides, and the tensors between them keep their room.
  std::optional<std::set<OperatorId>> fused;
  // The operators whose first input needs no zero point subtracted, where that matters to the NPU.
  std::set<OperatorId> without_offset;

  // Every activation has a block, except those inside a chain. Offsets are multiples of 4. Blocks
  // that are live together overlap only where an operator's result lies over an input that has no
  // later reader: as a view, in place, as a join or a split, or starting `overlap_lead` or more
  // below it. If one of our planners chooses the tiles, there are no blocks, and `planned` is the
  // runtime's scratch.
  std::vector<ArenaBlock> blocks;
  std::vector<OperatorGroup> groups;
  Bytes planned;                    // The end of the highest block.
  std::vector<Portion> persistent;  // What stays in the arena for good, state included.
  // The smallest arena in which the runtime starts. This can exceed `planned` plus `persistent`.
  Bytes arena;
  // The smallest `planned`, for a runtime whose layout depends on the arena that it is given.
  std::optional<Bytes> min_planned;

  std::vector<Portion> flash;
  bool is_flash_estimated = false;  // The model has no file, or no real weights.
  // The stored size of each constant that the runtime compresses.
  std::map<TensorId, Bytes> encoded_sizes;
  // The size of each output channel's quantisation scale, and whether it is kept in the arena.
  Bytes scale_bytes{4};
  bool keeps_scales_in_arena = false;

  Names notices;
  Names caveats;  // What the first line of a report must say, as a clause that can follow "but".

  [[nodiscard]] Bytes stored_size(const Graph& graph, TensorId tensor) const {
    const auto encoded = encoded_sizes.find(tensor);
    return encoded != encoded_sizes.end() ? encoded->second : graph.tensors[tensor].bytes();
  }
};

}  // namespace spillway::runtimes
