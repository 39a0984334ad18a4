// What passes between a plan and an engine. A KernelCall says what is to be computed on which
// operands, and an engine's spec prices it as a Job: cycles, and streams of accesses.
#pragma once

#include <string>
#include <vector>

#include "models/timing/access.h"
#include "models/work/data_type.h"
#include "models/work/matrices.h"
#include "models/work/work.h"

namespace spillway::inline hw {

struct Operand {
  enum class Role {
    left,   // The rows of a matrix product.
    right,  // Its columns: usually the weights.
    other,
    result,
  };

  Role role = Role::other;
  AccessPattern pattern;
  DataType type = DataType::int8;
  int memory = 0;
  Bandwidth rate;  // The peak rate of that memory.
  Bytes cache;     // The size of the cache between that memory and the engine, or zero.

  [[nodiscard]] int64_t elements() const { return pattern.bytes().count * 8 / bits_of(type); }
};

// What an NPU's sparsity and its decoder make of one call's weights.
struct WeightSavings {
  double steps = 1;       // The share of a product's depth that the array still steps through.
  double multiplies = 1;  // The share of the MACs that it still does.
  double expansion = 1;   // Each byte of weights that it reads becomes this many in its buffer.
  bool is_decoded = false;
};

struct TileFacts;

struct KernelCall {
  std::string operator_type;
  DataType arithmetic = DataType::int8;
  Work work;
  std::vector<Operand> operands;
  bool input_has_offset = true;  // A zero point is subtracted from the left operand first.
  WeightSavings savings;
  const TileFacts* tile = nullptr;  // What compiled firmware knows of the call, beyond its work.

  [[nodiscard]] Bytes bytes_as(Operand::Role role) const;
  [[nodiscard]] const Operand& first_as(Operand::Role role) const;
  // Whether it multiplies integers by 4-bit weights.
  [[nodiscard]] bool has_4_bit_weights() const;
};

// The part of a job that an 8-bit array does.
struct ArrayWork {
  ProductShape shape;
  Cycles cycles;  // They are a part of the job's `compute`.
};

// What an engine does to carry out a command. Cycles and streams are spread evenly over the steps.
struct Job {
  Cycles setup;
  Cycles compute;  // The job takes these if memory never makes it wait.
  int64_t steps = 1;
  // There is a stream for each operand, in order, and then any for scales and scratch. A job that
  // touches no memory has none.
  std::vector<Stream> streams;
  // A DMA engine fetches these for the NPU after it has copied weights.
  std::optional<Stream> scales;
  struct {
    Bytes size;
    Bytes written;      // This is the total over the job.
    int64_t reads = 0;  // Each written byte is read this often.
  } scratch;
  double multiplies = 0;  // Each MAC counts for the cycles that it takes a multiplier.
  Cycles drain;  // After the last step, its results take these to leave the engine's pipeline.
  std::optional<ArrayWork> array;
  Cycles decoder_wait;  // In this part of `compute`, the array waits for its weight decoder.

  // These are set for an engine in RTL, which handles real bytes itself.
  bool has_bytes = false;
  MatrixJob* matrices = nullptr;
};

std::vector<Stream> streams_of(const KernelCall& call, int64_t left_passes = 1,
                               int64_t right_passes = 1);

}  // namespace spillway::inline hw
