// The rules of the online softmax (Milakov and Gimelshein, 2018; FlashAttention, 2022). A softmax
// writes each block of a row relative to the largest value so far. The product that sums over the
// row rescales its partial sums whenever that value rises, and divides them by the total at the
// end.
#pragma once

#include <optional>
#include <string>

#include "workloads/graph/graph.h"

namespace spillway::inline graph {

// The statistics of a row are these float32 words, in this order. The factor is what the latest
// block multiplied the earlier ones by.
enum class Statistic { maximum, total, factor };
inline constexpr int64_t statistics_per_row = 3;

// The statistics behind a region of a softmax's output, whose rows run along `axis`.
Box statistics_region(Box region, int axis);
Bytes statistics_size(const Box& statistics_region);

// Each gives the reason why the operator cannot take that part in an online softmax, if it cannot.
std::optional<std::string> why_not_online(const Graph& graph, const Operator& softmax);
std::optional<std::string> why_not_rescaled(const Graph& graph, const Operator& product, int input);

}  // namespace spillway::inline graph
