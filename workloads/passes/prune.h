// The passes behind --sparsity and --activation-sparsity, which put zeros in a model for a what-if.
#pragma once

#include "workloads/graph/graph.h"
#include "workloads/graph/load_options.h"

namespace spillway::passes {

// Sets the smallest weights of each filter to zero. The values are worked out only when needed.
void prune_weights(Graph& graph, const Pruning& pruning);

// Marks the inputs of the multiplying operators, other than the model's own. No value changes.
void state_activation_zeros(Graph& graph, double zeros);

}  // namespace spillway::passes
