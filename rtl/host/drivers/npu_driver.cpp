#include "rtl/host/drivers/npu_driver.h"

#include <random>

namespace spillway::rtl {

void prepare_job(const VerilatedBlock& block, MatrixJob& job) {
  for (MatrixProduct& product : job.products) {
    product.results.resize(job.shape.rows * job.shape.columns);
  }
  const Requantisation requantisation = job.requantisation.value_or(Requantisation{});
  block.port("left_zero_i", 8).set(job.left_zero);
  block.port("rounds_twice_i", 1).set_high(requantisation.rounds_twice);
  block.port("result_zero_i", 8).set(requantisation.zero);
  block.port("result_least_i", 8).set(requantisation.min);
  block.port("result_most_i", 8).set(requantisation.max);
}

RescalePorts::RescalePorts(const VerilatedBlock& block)
    : biases_{block.port("in_bias_i", 32 * block.parameter("Cols"))},
      multipliers_{block.port("in_multiplier_i", 32 * block.parameter("Cols"))},
      shifts_{block.port("in_shift_i", 8 * block.parameter("Cols"))} {}

void RescalePorts::put(std::span<const Rescale> columns) const {
  for (int column = 0; column < size_of(columns); ++column) {
    biases_.set_element(column, columns[column].bias);
    multipliers_.set_element(column, columns[column].multiplier);
    shifts_.set_element(column, static_cast<std::uint8_t>(columns[column].shift));
  }
}

NpuDriver::NpuDriver(VerilatedBlock& block, Stalls stalls)
    : block_{block},
      stalls_{std::move(stalls)},
      rows_{block.parameter("Rows")},
      columns_{block.parameter("Cols")},
      in_valid_{block.port("in_valid_i", 1)},
      in_ready_{block.port("in_ready_o", 1)},
      in_last_{block.port("in_last_i", 1)},
      left_{block.port("in_left_i", 8 * rows_)},
      right_{block.port("in_right_i", 8 * columns_)},
      right_zeros_{block.port("in_right_zero_i", 8 * columns_)},
      rescales_{block},
      out_valid_{block.port("out_valid_o", 1)},
      out_ready_{block.port("out_ready_i", 1)},
      results_{block.port("out_data_o", 32 * columns_)} {}

void NpuDriver::start(MatrixJob& job) {
  job_ = &job;
  folds_ =
      job.shape.count * ceil_div(job.shape.rows, rows_) * ceil_div(job.shape.columns, columns_);
  beats_fed_ = 0;
  rows_out_ = 0;
  prepare_job(block_, job);
  block_.port("requantise_i", 1).set_high(job.requantisation.has_value());
}

NpuDriver::Fold NpuDriver::fold_at(int64_t index) const {
  const int64_t down = ceil_div(job_->shape.rows, rows_);
  const int64_t across = ceil_div(job_->shape.columns, columns_);
  const int64_t first_column = index / down % across * columns_;
  return {&job_->products[index / down / across], index % down * rows_, first_column,
          std::min(columns_, job_->shape.columns - first_column)};
}

void NpuDriver::put_columns(const Fold& fold) const {
  for (int64_t column = 0; column < fold.columns; ++column) {
    right_zeros_.set_element(column, fold.product->right_zeros[fold.first_column + column]);
  }
  if (job_->requantisation) {
    rescales_.put(std::span{fold.product->rescales}.subspan(fold.first_column, fold.columns));
  }
}

// Zeros would flatter an array that skips them.
void NpuDriver::put_noise() const {
  std::minstd_rand noise{static_cast<std::uint32_t>(beats_fed_ * 2654435761 + 1)};
  for (int64_t row = 0; row < rows_; ++row) {
    left_.set_element(row, static_cast<std::int8_t>(noise() >> 8));
  }
  for (int64_t column = 0; column < columns_; ++column) {
    right_.set_element(column, static_cast<std::int8_t>(noise() >> 8));
  }
}

// Lanes that a fold does not fill keep what they had, and their results are dropped.
void NpuDriver::put_beat() const {
  const ProductShape& shape = job_->shape;
  const int64_t step = beats_fed_ % shape.depth;
  in_last_.set_high(step + 1 == shape.depth);
  if (job_->products.empty()) {
    put_noise();
    return;
  }
  const Fold fold = fold_at(beats_fed_ / shape.depth);
  if (step == 0) {
    put_columns(fold);
  }
  for (int64_t row = 0; row < std::min(rows_, shape.rows - fold.first_row); ++row) {
    left_.set_element(row, fold.product->left[(fold.first_row + row) * shape.depth + step]);
  }
  std::memcpy(right_.data(), &fold.product->right[step * shape.columns + fold.first_column],
              fold.columns);
}

void NpuDriver::take_row() const {
  if (rows_out_ / rows_ >= beats_fed_ / job_->shape.depth) {
    block_.complain("gives a result before it has the whole fold");
  }
  if (job_->products.empty()) {
    return;
  }
  const Fold fold = fold_at(rows_out_ / rows_);
  if (const int64_t row = fold.first_row + rows_out_ % rows_; row < job_->shape.rows) {
    std::memcpy(&fold.product->results[row * job_->shape.columns + fold.first_column],
                results_.data(), fold.columns * sizeof(std::int32_t));
  }
}

void NpuDriver::run_cycle() {
  if (!in_valid_.is_high() && beats_fed_ < folds_ * job_->shape.depth && !stalls_()) {
    put_beat();
    in_valid_.set_high(true);
  }
  out_ready_.set_high(!stalls_());
  block_.settle();
  const bool takes_beat = in_valid_.is_high() && in_ready_.is_high();
  const bool gives_row = out_valid_.is_high() && out_ready_.is_high();
  block_.expect_progress(takes_beat || gives_row);
  beats_fed_ += takes_beat ? 1 : 0;
  if (gives_row) {
    take_row();
    ++rows_out_;
  }
  block_.clock();
  in_valid_.set_high(in_valid_.is_high() && !takes_beat);
}

}  // namespace spillway::rtl
