#include "planner/firmware/layers/moves/sampling.h"

#include "planner/firmware/layers/parameters.h"

namespace spillway::firmware {

namespace {

constexpr int64_t samples_words = 6;  // The size of an spw_samples_t.

// Of the axes that are only copied, the innermost is the channels. The next may have a role too.
Axes sampling_roles(const Tensor& output, const std::vector<SampledAxis>& sampled) {
  Axes roles = no_axes;
  int spare = 2 - size_of(sampled);
  int role = 1;
  const std::vector<int> order = output.storage_order();
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const bool is_sampled = std::ranges::find(sampled, *axis, &SampledAxis::axis) != sampled.end();
    const bool is_copied = !is_sampled && output.shape[*axis] > 1;
    if (is_copied && roles[2] == no_axis) {
      roles[2] = *axis;
    } else if (is_sampled || (is_copied && spare-- > 0)) {
      roles[role--] = *axis;
    }
  }
  return roles;
}

struct SampleTable {
  SampledAxis sampled;
  AxisMap map;
  int64_t from = 0;
  int64_t to = 0;

  [[nodiscard]] int64_t entry_words() const {
    return 1 + sampled.taps * (sampled.has_weights ? 2 : 1);
  }

  void add_entries(const Graph& with_scales, Words& words) const {
    const Words taps = sampled.table(with_scales);
    const int64_t each = entry_words() - 1;
    for (int64_t index = 0; index < to; ++index) {
      const Range needed = range_needed(
          map, from, map.output_axis == no_axis ? Range{0, 1} : Range{index, index + 1});
      const auto entry = taps.begin() + index * each;
      ensure(std::all_of(entry, entry + sampled.taps,
                         [needed](int64_t tap) { return tap >= needed.begin && tap < needed.end; }),
             "a sample lies outside its operator's footprint");
      words.push_back(integer_word(needed.begin));
      words.insert(words.end(), entry, entry + each);
    }
  }
};

}  // namespace

Layer sampling_layer(const Graph& graph, const Operator& op, const std::string& kernel,
                     const std::vector<SampledAxis>& sampled, const Parameters& settings) {
  const Tensor& input = graph.tensors[op.inputs.front()];
  const Tensor& output = graph.tensors[op.outputs.front()];
  const Axes roles = sampling_roles(output, sampled);
  Footprint footprint = one_to_one(output.rank());
  Words header;
  std::vector<SampleTable> tables;
  int64_t size = samples_words + settings.size;
  for (const int axis : {roles[0], roles[1]}) {
    const auto found = std::ranges::find(sampled, axis, &SampledAxis::axis);
    if (found == sampled.end()) {
      append(header, {1, 0, 0});
      continue;
    }
    footprint[axis] = op.rules.inputs.front()[axis];
    tables.push_back({*found, footprint[axis], input.shape[axis], output.shape[axis]});
    append(header, integer_words({found->taps, tables.back().entry_words(), size}));
    size += output.shape[axis] * tables.back().entry_words();
  }

  KernelUse use{.kernel = kernel, .traversal = Traversal::fixed, .axes = roles};
  use.inputs.push_back({0, std::move(footprint), roles, true});
  use.parameters = {size, [header, settings, tables](const Graph& with_scales) {
                      Words words = header;
                      append(words, settings.make(with_scales));
                      for (const SampleTable& table : tables) {
                        table.add_entries(with_scales, words);
                      }
                      return words;
                    }};
  return {{std::move(use)}};
}

Layer picking_layer(const Graph& graph, const Operator& op,
                    const std::vector<SampledAxis>& sampled) {
  return sampling_layer(graph, op, "spw_pick", sampled,
                        fixed_parameters({bits_of(graph.tensors[op.outputs.front()].type) / 8}));
}

}  // namespace spillway::firmware
