// Drives an NPU's array: it feeds a job in, fold by fold, and collects the results. A fold is a
// piece of a product with as many rows and columns as the array has.
#pragma once

#include <span>

#include "models/work/matrices.h"
#include "rtl/host/block.h"

namespace spillway::rtl {

// What the drivers of all dataflows offer.
class ArrayDriver {
 public:
  virtual ~ArrayDriver() = default;

  // The job must live until `is_done`.
  virtual void start(MatrixJob& job) = 0;
  virtual void run_cycle() = 0;
  [[nodiscard]] virtual bool is_done() const = 0;
};

// Makes room for the job's results, and sets the ports that hold for the whole of it.
void prepare_job(const VerilatedBlock& block, MatrixJob& job);

// The ports that tell each column's requantiser how to scale.
class RescalePorts {
 public:
  explicit RescalePorts(const VerilatedBlock& block);

  void put(std::span<const Rescale> columns) const;

 private:
  Signal biases_;
  Signal multipliers_;
  Signal shifts_;
};

// This one is for an output-stationary array.
class NpuDriver final : public ArrayDriver {
 public:
  explicit NpuDriver(VerilatedBlock& block, Stalls stalls = never_stalls);

  void start(MatrixJob& job) override;
  void run_cycle() override;
  [[nodiscard]] bool is_done() const override { return rows_out_ == folds_ * rows_; }

 private:
  struct Fold {
    MatrixProduct* product = nullptr;
    int64_t first_row = 0;
    int64_t first_column = 0;
    int64_t columns = 0;  // A fold at the edge of the product has fewer than the array.
  };

  [[nodiscard]] Fold fold_at(int64_t index) const;
  void put_columns(const Fold& fold) const;
  void put_noise() const;
  void put_beat() const;
  void take_row() const;

  VerilatedBlock& block_;
  Stalls stalls_;
  int64_t rows_;
  int64_t columns_;
  MatrixJob* job_ = nullptr;
  int64_t folds_ = 0;
  int64_t beats_fed_ = 0;
  int64_t rows_out_ = 0;
  Signal in_valid_;
  Signal in_ready_;
  Signal in_last_;
  Signal left_;
  Signal right_;
  Signal right_zeros_;
  RescalePorts rescales_;
  Signal out_valid_;
  Signal out_ready_;
  Signal results_;
};

}  // namespace spillway::rtl
