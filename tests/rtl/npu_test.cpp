#include <cmath>

#include "rtl/host/drivers/npu_driver.h"
#include "rtl/host/drivers/npu_ws_driver.h"
#include "tests/fixtures/catch.h"
#include "tests/rtl/bench.h"

namespace spillway::test {
namespace {

std::vector<std::int8_t> random_values(Dice& dice, int64_t count) {
  std::vector<std::int8_t> values(count);
  std::generate(values.begin(), values.end(), [&dice] { return dice.between(-128, 127); });
  return values;
}

// Multipliers with few bits set make ties common.
MatrixJob random_matrices(Dice& dice) {
  MatrixJob job{.shape = {dice.between(1, 2), dice.between(1, 20), dice.between(1, 20),
                          dice.between(1, dice.one_of(std::vector{2, 40}))},
                .left_zero = dice.between(-128, 127)};
  if (dice.between(0, 3) > 0) {
    job.requantisation = {dice.between(0, 1) == 1, dice.between(-20, 20), dice.between(-128, -60),
                          dice.between(60, 127)};
  }
  for (int64_t i = 0; i < job.shape.count; ++i) {
    MatrixProduct& product = job.products.emplace_back();
    product.left = random_values(dice, job.shape.rows * job.shape.depth);
    product.right = random_values(dice, job.shape.depth * job.shape.columns);
    product.right_zeros = random_values(dice, job.shape.columns);
    for (int64_t column = 0; column < job.shape.columns; ++column) {
      product.rescales.push_back(
          {dice.between(-9000, 9000),
           (1 << 30) + dice.one_of(std::vector{0, dice.between(0, (1 << 30) - 1)}),
           dice.between(31, 41)});
    }
  }
  return job;
}

// In floating point, where every step of these is exact.
int expected_result(const MatrixJob& job, const MatrixProduct& product, int64_t row,
                    int64_t column) {
  int sum = 0;
  for (int64_t step = 0; step < job.shape.depth; ++step) {
    sum += (product.left[row * job.shape.depth + step] - job.left_zero) *
           (product.right[step * job.shape.columns + column] - product.right_zeros[column]);
  }
  if (!job.requantisation) {
    return sum;
  }
  const Rescale& rescale = product.rescales[column];
  double steps = std::ldexp(static_cast<double>(sum + rescale.bias) * rescale.multiplier, -31);
  steps = job.requantisation->rounds_twice ? std::floor(steps + 0.5) : steps;
  return std::clamp(static_cast<int>(std::round(std::ldexp(steps, 31 - rescale.shift))) +
                        job.requantisation->zero,
                    job.requantisation->min, job.requantisation->max);
}

void check_random_jobs(rtl::ArrayDriver& driver, Dice& dice) {
  for (int count = 0; count < 150; ++count) {
    MatrixJob job = random_matrices(dice);
    for (driver.start(job); !driver.is_done();) {
      driver.run_cycle();
    }
    for (const MatrixProduct& product : job.products) {
      for (int64_t i = 0; i < size_of(product.results); ++i) {
        expect(product.results[i] ==
                   expected_result(job, product, i / job.shape.columns, i % job.shape.columns),
               "wrong result");
      }
    }
  }
}

void npu_bench(rtl::VerilatedBlock& block, Dice& dice) {
  rtl::NpuDriver driver{block, random_stalls(dice)};
  check_random_jobs(driver, dice);
}

// There is room for the sums of 7 rows, so that most jobs load their weights more than once.
void weight_stationary_bench(rtl::VerilatedBlock& block, Dice& dice) {
  rtl::WeightStationaryDriver driver{block, 7, random_stalls(dice)};
  check_random_jobs(driver, dice);
}

rtl::Design npu_of(int rows, int cols, std::string_view dataflow = "os") {
  const std::string keys =
      fmt::format("engines.npu={{rows: {}, cols: {}, dataflow: {}}}", rows, cols, dataflow);
  return rtl::design_for(built_in_platform("generic", {keys}).engines[1]);
}

}  // namespace

TEST_CASE("The array multiplies and requantises, whatever stalls", "[rtl][npu]") {
  check_with_coverage({npu_of(4, 4), npu_of(1, 1), npu_of(3, 7)}, npu_bench);
}

TEST_CASE("The weight-stationary array does the same, whatever stalls", "[rtl][npu]") {
  check_with_coverage({npu_of(3, 2, "ws"), npu_of(1, 1, "ws")}, weight_stationary_bench);
  check_catches(npu_of(3, 2, "ws"), weight_stationary_bench,
                {{" && Diagonals'({passed_q, 1'b0}) == '0", "", "wrong result"}});
}

TEST_CASE("The array's bench catches seeded faults", "[rtl][npu]") {
  check_catches(
      npu_of(4, 4), npu_bench,
      {{"9'($signed(zero_i))", "9'(zero_i)", "wrong result"},
       {"if (valid_i) sum_o", "sum_o", "wrong result"},
       {"-((half - number) >>> bits)", "(number + half) >>> bits", "wrong result"},
       {"if (advance_i) line_q", "line_q", "wrong result"},
       {"if (last[0]) begin", "if (in_valid_i) begin", "wrong result"},
       {"is_multiplied_q <= |is_row_done", "is_multiplied_q <= is_row_done[0]", "hangs"}});
}

}  // namespace spillway::test
