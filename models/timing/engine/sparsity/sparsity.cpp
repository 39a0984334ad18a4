#include "models/timing/engine/sparsity/sparsity.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "models/work/sparsity_pattern.h"

namespace spillway::inline hw {
namespace {

// A share is a ratio of whole numbers, so a product that should be whole may be a hair above it.
int64_t scaled_up(int64_t count, double factor) {
  const double exact = static_cast<double>(count) * factor;
  return std::llround(std::min(std::ceil(exact * (1 - 1e-12)), 0x1p62));
}

ZeroSkipping read_zero_skipping(const Keys& keys) {
  const YamlNode& node = keys.node();
  ZeroSkipping skipping;
  if (keys.has("sparsity") && to_lower(node.at("sparsity").text()) != "none") {
    std::tie(skipping.kept, skipping.group) = node.at("sparsity").parsed(parse_sparsity_pattern);
  }
  if (keys.has("skips_zeros")) {
    for (const YamlNode& item : node.at("skips_zeros").items()) {
      const int choice = item.choice({"weights", "activations", "none"});
      skipping.of_weights = skipping.of_weights || choice == 0;
      skipping.of_activations = skipping.of_activations || choice == 1;
    }
  }
  if (skipping.group > 0 && skipping.of_weights) {
    node.at("sparsity").complain("cannot go with 'skips_zeros: weights', which takes any pattern");
  }
  skipping.max_speedup = keys.optional_number("max_speedup");
  if (keys.has("max_speedup") && skipping.max_speedup < 1) {
    node.at("max_speedup").complain("must be at least 1");
  }
  return skipping;
}

WeightDecoder read_weight_decoder(const YamlNode& node) {
  const Keys keys{node, {}, {}};
  keys.allow({"bytes_per_cycle", "ratio", "codec"});
  if (keys.has("ratio") == keys.has("codec")) {
    node.complain("give either a 'ratio', or a 'codec' to measure on the model's weights");
  }
  if (!keys.has("bytes_per_cycle")) {
    node.complain("needs 'bytes_per_cycle', the rate at which it puts out weights");
  }
  WeightDecoder decoder{.bytes_per_cycle = keys.optional_factor("bytes_per_cycle"),
                        .ratio = keys.optional_factor("ratio")};
  if (decoder.ratio < 1) {
    node.at("ratio").complain("must be at least 1: it is the plain size over the compressed size");
  }
  if (keys.has("codec")) {
    decoder.codec = node.at("codec").choice({"huffman", "lz4"}) == 0 ? WeightDecoder::Codec::huffman
                                                                     : WeightDecoder::Codec::lz4;
  }
  return decoder;
}

}  // namespace

Work work_without_zeros(const KernelCall& call) {
  Work work = call.work;
  if (call.savings.steps < 1) {
    work.depth = scaled_up(work.depth, call.savings.steps);
  }
  return work;
}

Bytes decoded_weights(const KernelCall& call) {
  const Bytes read = call.bytes_as(Operand::Role::right);
  return call.savings.is_decoded ? Bytes{scaled_up(read.count, call.savings.expansion)} : read;
}

Job paced_by_decoder(const NpuSpec& npu, const KernelCall& call, Job job) {
  if (!call.savings.is_decoded || !npu.decoder.exists()) {
    return job;
  }
  Bytes read;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    read += call.operands[i].role == Operand::Role::right ? job.streams[i].bytes() : Bytes{};
  }
  const Cycles decoding{
      scaled_up(read.count, call.savings.expansion / npu.decoder.bytes_per_cycle)};
  if (decoding > job.compute) {
    job.decoder_wait = decoding - job.compute;
    job.compute = decoding;
  }
  return job;
}

void read_sparsity_and_decoder(const Keys& keys, NpuSpec& npu) {
  npu.sparsity = read_zero_skipping(keys);
  if (npu.sparsity.exists() && npu.dataflow == Dataflow::streaming) {
    keys.node()
        .at(npu.sparsity.group > 0 ? "sparsity" : "skips_zeros")
        .complain("is not modelled for the dataflow 'streaming'");
  }
  if (keys.has("weight_decoder")) {
    npu.decoder = read_weight_decoder(keys.node().at("weight_decoder"));
  }
}

}  // namespace spillway::inline hw
