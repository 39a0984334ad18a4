// What skipping zeros and decoding weights do to an NPU's job, and the keys that describe them.
#pragma once

#include "models/timing/engine/npu.h"

namespace spillway::inline hw {

// The work that the array steps through. Skipping zeros makes each product shallower.
Work work_without_zeros(const KernelCall& call);

// The room that the call's weights take in the local buffer, which is behind the decoder.
Bytes decoded_weights(const KernelCall& call);

// The decoder works beside the array, on each pass over the weights. So the slower of the two sets
// the job's cycles.
Job paced_by_decoder(const NpuSpec& npu, const KernelCall& call, Job job);

// The NPU's dataflow must have been read.
void read_sparsity_and_decoder(const Keys& keys, NpuSpec& npu);

}  // namespace spillway::inline hw
