// Restates a kernel's products as the matrices that an int8 systolic array takes, so that --verify
// can have the RTL multiply them.
#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/kernel/kernel.h"

namespace spillway::ops {
namespace {

int64_t requantised(double sum, const Rescale& rescale, const Requantisation& to) {
  const int64_t biased = static_cast<std::int32_t>(static_cast<int64_t>(sum) + rescale.bias);
  const int64_t steps =
      to.rounds_twice ? shifted_down(high_product(biased, rescale.multiplier), rescale.shift - 31)
                      : shifted_down(biased * rescale.multiplier, rescale.shift);
  return std::clamp<int64_t>(steps + to.zero, to.min, to.max);
}

}  // namespace

void Kernel::add_requantisation(const Tile& tile, MatrixJob& job) const {
  const std::optional<Rescaling> rescaling = impl_.rescaling(tile);
  if (!rescaling) {
    return;
  }
  Values sums(volume(tile.region));
  impl_.accumulate(tile, {0, impl_.extent}, sums);
  const Values wanted = impl_.finish(tile, sums).values;
  for (MatrixProduct& product : job.products) {
    for (int64_t column = 0; column < job.shape.columns; ++column) {
      product.rescales.push_back(rescaling->rescales[product.places[column]]);
    }
    for (int64_t i = 0; i < size_of(product.places); ++i) {
      const int64_t place = product.places[i];
      if (static_cast<double>(requantised(sums[place], product.rescales[i % job.shape.columns],
                                          rescaling->requantisation)) != wanted[place]) {
        return;
      }
    }
  }
  Requantisation& signed_form = job.requantisation.emplace(rescaling->requantisation);
  for (int* value : {&signed_form.zero, &signed_form.min, &signed_form.max}) {
    *value -= context_.output().type == DataType::uint8 ? 128 : 0;
  }
}

std::optional<MatrixJob> Kernel::as_matrices(const Box& region, std::optional<Range> part,
                                             std::vector<TensorSlice> inputs,
                                             const ProductShape& shape) const {
  if (!impl_.rescaling || impl_.word != DataType::int32 || bits_of(context_.inputs[0].type) != 8 ||
      bits_of(context_.inputs[1].type) > 8) {
    return std::nullopt;
  }
  Tile tile = tile_of(region, std::move(inputs));
  Values sums(volume(region));
  MatrixCapture capture{.sums = sums.data(), .splits_columns = shape.columns == 1};
  tile.capture = &capture;
  impl_.accumulate(tile, part.value_or(Range{0, impl_.extent}), sums);
  tile.capture = nullptr;

  MatrixJob& job = capture.job;
  const auto has_shape = [&shape](const MatrixProduct& product) {
    return size_of(product.right_zeros) == shape.columns &&
           size_of(product.places) == shape.rows * shape.columns;
  };
  if (size_of(job.products) != shape.count || job.shape.depth != shape.depth ||
      !std::all_of(job.products.begin(), job.products.end(), has_shape)) {
    return std::nullopt;
  }
  job.shape = shape;
  if (!part) {
    add_requantisation(tile, job);
  }
  return std::move(job);
}

}  // namespace spillway::ops
