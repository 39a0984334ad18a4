#include "rtl/host/drivers/npu_ws_driver.h"

namespace spillway::rtl {

WeightStationaryDriver::WeightStationaryDriver(VerilatedBlock& block, int64_t sum_rows,
                                               Stalls stalls)
    : block_{block},
      sum_rows_{sum_rows},
      stalls_{std::move(stalls)},
      rows_{block.parameter("Rows")},
      columns_{block.parameter("Cols")},
      weight_valid_{block.port("weight_valid_i", 1)},
      weight_ready_{block.port("weight_ready_o", 1)},
      weights_{block.port("weight_data_i", 8 * columns_)},
      weight_zeros_{block.port("weight_zero_i", 8 * columns_)},
      in_valid_{block.port("in_valid_i", 1)},
      in_ready_{block.port("in_ready_o", 1)},
      in_last_{block.port("in_last_i", 1)},
      left_{block.port("in_left_i", 8 * rows_)},
      sums_{block.port("in_sum_i", 32 * columns_)},
      requantise_{block.port("in_requantise_i", 1)},
      rescales_{block},
      out_valid_{block.port("out_valid_o", 1)},
      out_ready_{block.port("out_ready_i", 1)},
      results_{block.port("out_data_o", 32 * columns_)} {}

void WeightStationaryDriver::Position::move(int64_t beats_in_fold) {
  if (++beat == beats_in_fold) {
    *this = {fold + 1, 0};
  }
}

void WeightStationaryDriver::start(MatrixJob& job) {
  job_ = &job;
  const ProductShape& shape = job.shape;
  rows_at_once_ = shape.depth > rows_ ? std::min(sum_rows_, shape.rows) : shape.rows;
  folds_ = shape.count * ceil_div(shape.columns, columns_) * ceil_div(shape.rows, rows_at_once_) *
           ceil_div(shape.depth, rows_);
  weights_at_ = rows_at_ = results_at_ = {};
  prepare_job(block_, job);
}

// The depth goes round fastest, so that one set of partial sums is kept at a time.
WeightStationaryDriver::Fold WeightStationaryDriver::fold_at(int64_t index) const {
  const ProductShape& shape = job_->shape;
  const int64_t deep = ceil_div(shape.depth, rows_);
  const int64_t down = ceil_div(shape.rows, rows_at_once_);
  const int64_t across = ceil_div(shape.columns, columns_);
  const int64_t first_row = index / deep % down * rows_at_once_;
  const int64_t first_column = index / deep / down % across * columns_;
  return {job_->products.empty() ? nullptr : &job_->products[index / deep / down / across],
          first_row,
          std::min(rows_at_once_, shape.rows - first_row),
          first_column,
          std::min(columns_, shape.columns - first_column),
          index % deep * rows_,
          index % deep + 1 == deep};
}

// Steps past the end of the depth get each column's zero point, so that they add nothing. Without
// real bytes the lanes get noise, since zeros would flatter an array that skips them.
void WeightStationaryDriver::put_weights() {
  const Fold fold = fold_at(weights_at_.fold);
  const ProductShape& shape = job_->shape;
  const int64_t step = fold.first_step + weights_at_.beat;
  for (int64_t lane = 0; lane < fold.columns; ++lane) {
    if (fold.product == nullptr) {
      weights_.set_element(lane, static_cast<std::int8_t>(noise_() >> 8));
      continue;
    }
    const int64_t column = fold.first_column + lane;
    const std::int8_t zero = fold.product->right_zeros[column];
    weight_zeros_.set_element(lane, zero);
    weights_.set_element(
        lane, step < shape.depth ? fold.product->right[step * shape.columns + column] : zero);
  }
}

// A row follows its fold's weights, and its own sums from the fold before.
bool WeightStationaryDriver::has_row_to_give() const {
  return rows_at_.fold < weights_at_.fold &&
         (rows_at_.fold % ceil_div(job_->shape.depth, rows_) == 0 ||
          results_at_ > Position{rows_at_.fold - 1, rows_at_.beat});
}

void WeightStationaryDriver::put_row() {
  const Fold fold = fold_at(rows_at_.fold);
  const ProductShape& shape = job_->shape;
  const int64_t row = fold.first_row + rows_at_.beat;
  in_last_.set_high(rows_at_.beat + 1 == fold.rows);
  requantise_.set_high(fold.is_last && job_->requantisation);
  for (int64_t lane = 0; lane < std::min(rows_, shape.depth - fold.first_step); ++lane) {
    left_.set_element(lane, fold.product == nullptr
                                ? static_cast<std::int8_t>(noise_() >> 8)
                                : fold.product->left[row * shape.depth + fold.first_step + lane]);
  }
  std::memset(sums_.data(), 0, sums_.bytes().size());
  if (fold.product == nullptr) {
    return;
  }
  if (fold.first_step > 0) {
    std::memcpy(sums_.data(), &fold.product->results[row * shape.columns + fold.first_column],
                fold.columns * sizeof(std::int32_t));
  }
  if (rows_at_.beat == 0 && job_->requantisation) {
    rescales_.put(std::span{fold.product->rescales}.subspan(fold.first_column, fold.columns));
  }
}

void WeightStationaryDriver::take_row() {
  if (results_at_ >= rows_at_) {
    block_.complain("gives a result before it has the row");
  }
  const Fold fold = fold_at(results_at_.fold);
  if (fold.product != nullptr) {
    const int64_t row = fold.first_row + results_at_.beat;
    std::memcpy(&fold.product->results[row * job_->shape.columns + fold.first_column],
                results_.data(), fold.columns * sizeof(std::int32_t));
  }
  results_at_.move(fold.rows);
}

// The next fold's weights are offered at once, so an array with a second set of registers may load
// them while it multiplies.
void WeightStationaryDriver::run_cycle() {
  if (!weight_valid_.is_high() && weights_at_.fold < folds_ && !stalls_()) {
    put_weights();
    weight_valid_.set_high(true);
  }
  if (!in_valid_.is_high() && has_row_to_give() && !stalls_()) {
    put_row();
    in_valid_.set_high(true);
  }
  out_ready_.set_high(!stalls_());
  block_.settle();
  const bool takes_weights = weight_valid_.is_high() && weight_ready_.is_high();
  const bool takes_row = in_valid_.is_high() && in_ready_.is_high();
  const bool gives_row = out_valid_.is_high() && out_ready_.is_high();
  block_.expect_progress(takes_weights || takes_row || gives_row);
  if (takes_weights) {
    weights_at_.move(rows_);
  }
  if (takes_row) {
    rows_at_.move(fold_at(rows_at_.fold).rows);
  }
  if (gives_row) {
    take_row();
  }
  block_.clock();
  weight_valid_.set_high(weight_valid_.is_high() && !takes_weights);
  in_valid_.set_high(in_valid_.is_high() && !takes_row);
}

}  // namespace spillway::rtl
