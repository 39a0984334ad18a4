// Drives a weight-stationary array. A fold is a piece of the weights with as many rows and columns
// as the array has: it is loaded, and then rows of the left operand stream past it. The driver
// plays the local buffer, which keeps the partial sums from one fold of depth to the next.
#pragma once

#include <compare>
#include <random>

#include "rtl/host/drivers/npu_driver.h"

namespace spillway::rtl {

class WeightStationaryDriver final : public ArrayDriver {
 public:
  // The local buffer has room for the partial sums of `sum_rows` rows.
  WeightStationaryDriver(VerilatedBlock& block, int64_t sum_rows, Stalls stalls = never_stalls);

  void start(MatrixJob& job) override;
  void run_cycle() override;
  [[nodiscard]] bool is_done() const override { return results_at_.fold == folds_; }

 private:
  struct Fold {
    MatrixProduct* product = nullptr;  // It is null in a run that only takes times.
    int64_t first_row = 0;
    int64_t rows = 0;
    int64_t first_column = 0;
    int64_t columns = 0;
    int64_t first_step = 0;  // This is along the depth.
    bool is_last = false;    // No more depth follows.
  };
  // How far one of the three streams has come.
  struct Position {
    int64_t fold = 0;
    int64_t beat = 0;

    void move(int64_t beats_in_fold);
    auto operator<=>(const Position&) const = default;
  };

  [[nodiscard]] Fold fold_at(int64_t index) const;
  [[nodiscard]] bool has_row_to_give() const;
  void put_weights();
  void put_row();
  void take_row();

  VerilatedBlock& block_;
  int64_t sum_rows_;
  Stalls stalls_;
  int64_t rows_;
  int64_t columns_;
  MatrixJob* job_ = nullptr;
  int64_t folds_ = 0;
  int64_t rows_at_once_ = 0;
  Position weights_at_;
  Position rows_at_;
  Position results_at_;
  std::minstd_rand noise_{1};
  Signal weight_valid_;
  Signal weight_ready_;
  Signal weights_;
  Signal weight_zeros_;
  Signal in_valid_;
  Signal in_ready_;
  Signal in_last_;
  Signal left_;
  Signal sums_;
  Signal requantise_;
  RescalePorts rescales_;
  Signal out_valid_;
  Signal out_ready_;
  Signal results_;
};

}  // namespace spillway::rtl
