#include "planner/cost/encoding/forms.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <queue>

#include "support/formats/lz4.h"
#include "workloads/graph/values/contents.h"

namespace spillway::planner {
namespace {

// Each group stores the same number of weights, so one with more zeros than it needs stores some.
// Returns false if a group has too few zeros.
bool fill_groups(const Filters& filters, const ZeroSkipping& skipping, SparseForm& form) {
  for (const int64_t start : filters.starts) {
    const auto is_stored = [&](int64_t k) { return form.is_stored[start + filters.offsets[k]]; };
    for (int64_t begin = 0, end = 0; begin < form.depth; begin = end) {
      end = std::min(begin + skipping.group, round_up(begin + 1, filters.channels));
      int64_t spare = skipping.kept;
      for (int64_t k = begin; k < end; ++k) {
        spare -= is_stored(k) ? 1 : 0;
      }
      if (spare < 0) {
        return false;
      }
      for (int64_t k = begin; k < end && spare > 0; ++k) {
        spare -= is_stored(k) ? 0 : 1;
        form.is_stored[start + filters.offsets[k]] = true;
      }
    }
  }
  return true;
}

// Each merge of the two rarest subtrees adds one bit to every byte below it. The table gives the
// length of each of the 256 codes in a byte.
Bytes huffman_size(std::string_view bytes) {
  std::array<int64_t, 256> counts{};
  for (const char byte : bytes) {
    ++counts.at(static_cast<unsigned char>(byte));
  }
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> subtrees;
  for (const int64_t count : counts) {
    if (count > 0) {
      subtrees.push(count);
    }
  }
  int64_t bits = subtrees.size() == 1 ? subtrees.top() : 0;
  while (subtrees.size() > 1) {
    int64_t merged = subtrees.top();
    subtrees.pop();
    merged += subtrees.top();
    subtrees.pop();
    subtrees.push(merged);
    bits += merged;
  }
  return Bytes{size_of(counts) + ceil_div(bits, 8)};
}

std::string stored_values(const Tensor& weights, const std::optional<SparseForm>& sparse) {
  if (!sparse) {
    return std::string{bytes_of(weights)};
  }
  const Values all = values_of(weights).values;
  Values stored;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (sparse->is_stored[i]) {
      stored.push_back(all[i]);
    }
  }
  return encode_values(stored, weights.type);
}

}  // namespace

int64_t SparseForm::all_kept() const {
  return std::reduce(kept.begin(), kept.end());
}

double SparseForm::share_of_steps(int64_t columns) const {
  int64_t steps = 0;
  for (int64_t first = 0; first < size_of(kept); first += columns) {
    const int64_t end = std::min<int64_t>(first + columns, size_of(kept));
    steps += std::max<int64_t>(*std::max_element(kept.begin() + first, kept.begin() + end), 1);
  }
  return static_cast<double>(steps) / static_cast<double>(ceil_div(size_of(kept), columns) * depth);
}

std::optional<SparseForm> sparse_form(const Graph& graph, const LayerWeights& weights,
                                      const ZeroSkipping& skipping) {
  const Tensor& tensor = graph.tensors[weights.tensor];
  const bool is_structured = skipping.group > 0;
  if (weights.channel_axis == no_axis || !(is_structured || skipping.of_weights)) {
    return std::nullopt;
  }
  std::optional<std::vector<bool>> nonzeros = nonzeros_of(tensor);
  if (!nonzeros) {
    return std::nullopt;
  }
  const Filters filters = filters_of(graph, weights);
  SparseForm form{.is_stored = *std::move(nonzeros), .depth = size_of(filters.offsets)};
  if (is_structured && !fill_groups(filters, skipping, form)) {
    return std::nullopt;
  }
  for (const int64_t start : filters.starts) {
    form.kept.push_back(std::ranges::count_if(
        filters.offsets, [&](int64_t offset) -> bool { return form.is_stored[start + offset]; }));
  }
  const int64_t elements = volume(tensor.shape);
  if (is_structured) {
    // Each weight that is kept has its index in the group.
    const auto index_bits =
        static_cast<int64_t>(std::bit_width(static_cast<std::uint64_t>(skipping.group - 1)));
    form.metadata = Bytes{ceil_div(form.all_kept() * index_bits, 8)};
    return form.all_kept() < elements ? std::optional{std::move(form)} : std::nullopt;
  }
  form.metadata = Bytes{ceil_div(elements, 8)};  // A mask has a bit for each weight.
  const bool pays =
      bytes_of(tensor.type, form.all_kept()) + form.metadata <= bytes_of(tensor.type, elements);
  return pays ? std::optional{std::move(form)} : std::nullopt;
}

Bytes compressed_size(const Tensor& weights, const std::optional<SparseForm>& sparse,
                      const WeightDecoder& decoder) {
  const Bytes plain = bytes_of(weights.type, sparse ? sparse->all_kept() : volume(weights.shape));
  if (!decoder.exists()) {
    return plain;
  }
  if (decoder.codec == WeightDecoder::Codec::stated) {
    return Bytes{std::llround(std::ceil(static_cast<double>(plain.count) / decoder.ratio))};
  }
  if (!has_trained_values(weights)) {
    return plain;
  }
  const std::string bytes = stored_values(weights, sparse);
  return std::min(plain, decoder.codec == WeightDecoder::Codec::huffman
                             ? huffman_size(bytes)
                             : Bytes{size_of(lz4_pack(bytes).bytes)});
}

}  // namespace spillway::planner
