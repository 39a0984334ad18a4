// Makes random trials from the decoder's own rows. Each instruction is tried on our core as it is
// added, and is kept only if QEMU could survive it and must agree about it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "models/iss/decode/decoder.h"
#include "tests/models/iss/instructions/operands.h"
#include "tests/models/iss/instructions/trial.h"

namespace spillway::iss::trials {

class Generator {
 public:
  Generator(const Target& target, unsigned seed);

  const Window& window() const { return window_; }
  Bench& bench() { return bench_; }
  // The rows that the core has.
  const std::vector<const thumb::Encoding*>& rows() const { return rows_; }
  // How many times a row has run to its end, outside any IT block that might have skipped it.
  int runs_of(const thumb::Encoding* row) { return runs_[row]; }

  Trial sequence_from(const thumb::Encoding& first);
  Trial alone(std::uint32_t encoding);
  std::uint32_t any_encoding_of(const thumb::Encoding& row);
  Operands& random() { return random_; }

 private:
  using Encodings = std::vector<std::uint32_t>;

  Window random_window();
  void randomise_fpu(Snapshot& start);
  void begin(bool wakes);
  void put(std::uint32_t encoding);
  std::optional<thumb::Instruction> instance_of(const thumb::Encoding& row);
  Encodings in_context(const thumb::Instruction& instruction);
  bool add(const thumb::Encoding& row);
  bool attempt(const Encodings& encodings);
  bool execute(std::uint32_t encoding);
  bool is_comparable(const thumb::Instruction& instruction);
  bool is_survivable();

  Target target_;
  Operands random_;
  Window window_;
  Bench bench_;
  std::vector<const thumb::Encoding*> rows_;
  std::vector<const thumb::Encoding*> it_rows_;
  std::map<const thumb::Encoding*, int> runs_;

  Trial trial_;
  std::uint32_t length_ = 0;
  bool ended_ = false;
  Stop stop_;
};

}  // namespace spillway::iss::trials
