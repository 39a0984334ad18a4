// An NPU whose array runs as RTL. The block does the multiplying, while fetching, writing back and
// the vector unit stay the model's.
#include "models/engines/npu.h"
#include "rtl/host/blocks.h"
#include "rtl/host/drivers/npu_driver.h"
#include "rtl/host/drivers/npu_ws_driver.h"

namespace spillway::rtl {
namespace {

std::unique_ptr<ArrayDriver> array_driver_for(VerilatedBlock& block, const NpuSpec& npu) {
  if (!block.design().is_weight_stationary) {
    return std::make_unique<NpuDriver>(block);
  }
  // Half of the local buffer holds partial sums, as in NpuSpec::array_cycles.
  const int64_t sums = npu.local_buffer.count / 2 / static_cast<int64_t>(sizeof(std::int32_t));
  return std::make_unique<WeightStationaryDriver>(block, std::max<int64_t>(sums / npu.cols, 1));
}

class RtlNpu final : public Npu {
 public:
  RtlNpu(const sc_core::sc_module_name& name, const Platform& platform, int index,
         const Coalescer* coalescer, std::unique_ptr<VerilatedBlock> block)
      : Npu{name, platform.engines[index], index, coalescer},
        block_{std::move(block)},
        driver_{array_driver_for(*block_, *spec().npu())} {}

  [[nodiscard]] DataRole data_role_in(const Job& job) const override {
    return job.array ? DataRole::multiplies : DataRole::none;
  }

  [[nodiscard]] RtlAccount rtl_account() const override { return {block_->cycles()}; }

 private:
  // The array runs the whole job at once. Its cycles then overlap the transfers as the model's do.
  Duration compute_step(const Job& job, int64_t step, Duration start) override {
    if (step == 0) {
      timed_ = {.compute = job.compute, .steps = job.steps, .drain = job.drain};
    }
    if (step == 0 && job.array) {
      const Cycles taken = multiply(job, start);
      timed_.drain = std::min(job.drain, taken);
      timed_.compute += taken - timed_.drain - job.array->cycles;
    }
    return Npu::compute_step(timed_, step, start);
  }

  Cycles multiply(const Job& job, Duration start) {
    MatrixJob without_bytes{job.array->shape};
    block_->run_from(start, spec().clock);
    const int64_t before = block_->cycles();
    for (driver_->start(job.matrices != nullptr ? *job.matrices : without_bytes);
         !driver_->is_done();) {
      driver_->run_cycle();
    }
    return Cycles{block_->cycles() - before};
  }

  std::unique_ptr<VerilatedBlock> block_;
  std::unique_ptr<ArrayDriver> driver_;
  Job timed_;  // The present job, with the cycles that the RTL took.
};

}  // namespace

std::unique_ptr<Engine> make_rtl_npu(const sc_core::sc_module_name& name, const Platform& platform,
                                     int index, const Coalescer* coalescer,
                                     std::unique_ptr<VerilatedBlock> block) {
  return std::make_unique<RtlNpu>(name, platform, index, coalescer, std::move(block));
}

}  // namespace spillway::rtl
