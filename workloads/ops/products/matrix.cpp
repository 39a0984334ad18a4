// Matrix products. `dense` and `matmul` take a left and a right operand and an optional addend, and
// the attributes `transpose_left`, `transpose_right` and `flatten`. `einsum` takes two operands and
// an `equation`.
#include <algorithm>
#include <map>

#include "workloads/ops/families.h"
#include "workloads/ops/products/contraction.h"

namespace spillway::ops {
namespace {

// Each output axis counts independent products, or rows, or columns.
using Role = int64_t Work::*;

std::function<Work(const Box&)> product_work(const std::vector<Role>& roles, int64_t depth) {
  return [=](const Box& region) {
    Work work{.kernel = KernelClass::matrix,
              .products = 1,
              .rows = 1,
              .columns = 1,
              .depth = depth,
              .outputs = volume(region)};
    for (std::size_t axis = 0; axis < roles.size(); ++axis) {
      work.*roles[axis] *= region[axis].size();
    }
    return work;
  };
}

// One operand of a product, as a batch of matrices. A vector has no free axis.
struct Matrices {
  Shape shape;
  Shape batch;
  int depth_axis = 0;
  int free_axis = no_axis;

  Matrices(const Shape& operand, bool depth_is_last) : shape{operand} {
    const int rank = size_of(shape);
    if (rank >= 2) {
      batch.assign(shape.begin(), shape.end() - 2);
      depth_axis = depth_is_last ? rank - 1 : rank - 2;
      free_axis = depth_is_last ? rank - 2 : rank - 1;
    }
  }

  // Appends its free axis to the output.
  Footprint contribute(const Shape& output_batch, Shape& output) const {
    Footprint footprint = broadcast_to(batch, output_batch);
    footprint.resize(shape.size(), all_of(shape[depth_axis]));
    if (free_axis != no_axis) {
      footprint[free_axis] = same_as(size_of(output));
      output.push_back(shape[free_axis]);
    }
    return footprint;
  }
};

Inference infer_product(const Call& call) {
  require_rank(call.input(0), 1, 8);
  require_rank(call.input(1), 1, 8);
  const Matrices right{call.shape(1), call.get(attr::transpose_right)};
  const int64_t depth = right.shape[right.depth_axis];
  const bool flatten = call.get(attr::flatten) && depth > 0 && volume(call.shape()) % depth == 0;
  const Matrices left{flatten ? Shape{volume(call.shape()) / depth, depth} : call.shape(),
                      !call.get(attr::transpose_left)};
  if (left.shape[left.depth_axis] != depth) {
    reject("a {} matrix cannot multiply a {} one", to_string(left.shape), to_string(right.shape));
  }

  const Shape batch = broadcast_shape(left.batch, right.batch);
  Shape output = batch;
  // Where one right-hand matrix serves the whole batch, the batch is only more rows.
  std::vector<Role> roles(batch.size(), volume(right.batch) == 1 ? &Work::rows : &Work::products);
  std::vector<Footprint> footprints{left.contribute(batch, output)};
  roles.resize(output.size(), &Work::rows);
  footprints.push_back(right.contribute(batch, output));
  roles.resize(output.size(), &Work::columns);
  if (flatten) {
    footprints[0] = reshaped_to(call.shape(), left.shape);
    for (int axis = 0; axis < call.input(0).rank(); ++axis) {
      if (footprints[0][axis].output_axis != 0) {
        footprints[0][axis] = all_of(call.shape()[axis]);
      }
    }
  }
  if (call.inputs.size() > 2) {
    footprints.push_back(broadcast_to(call.shape(2), output));
  }
  Inference result = splittable(output, footprints, product_work(roles, depth));
  const int left_axis = flatten ? call.input(0).rank() - 1 : left.depth_axis;
  if (call.shape()[left_axis] == depth) {
    result.rules.accumulation = {
        .extent = depth, .cut_axes = {left_axis, right.depth_axis}, .is_linear = !flatten};
  }
  return result;
}

// Reads the input, in its own order, as a matrix with rows of this depth, and returns the tile's
// rows.
TensorSlice as_rows(const Tile& tile, int64_t depth, Range part) {
  const Shape& shape = tile.context.inputs[0].shape;
  TensorSlice rows{{tile.region.front(), part}};
  Shape source(shape.size());
  for_each_index(rows.region, [&](const Shape& index) {
    unravel(index[0] * depth + index[1], shape, source);
    rows.values.push_back(tile.inputs[0].at(source));
  });
  return rows;
}

std::vector<int> matrix_labels(const Shape& shape, int batch_rank, int free, int depth,
                               bool depth_is_last) {
  if (shape.size() == 1) {
    return {depth};
  }
  std::vector<int> labels;
  for (int axis = 0; axis + 2 < size_of(shape); ++axis) {
    labels.push_back(shape[axis] == 1 ? no_axis : axis + batch_rank + 2 - size_of(shape));
  }
  labels.push_back(depth_is_last ? free : depth);
  labels.push_back(depth_is_last ? depth : free);
  return labels;
}

KernelImpl matrix_product_kernel(const KernelContext& context) {
  const Shape& right = context.inputs[1].shape;
  const bool transposes_right = context.get(attr::transpose_right);
  const int64_t depth = transposes_right || right.size() == 1 ? right.back() : right.rbegin()[1];
  const Shape& given = context.inputs[0].shape;
  const bool flattens = context.get(attr::flatten) && given != Shape{given.front(), depth};
  if (flattens &&
      (right.size() != 2 || depth == 0 || context.inputs[0].quantization.axis != no_axis)) {
    reject("its weights are not a matrix that its input can be flattened for");
  }
  const Shape left = flattens ? Shape{volume(given) / depth, depth} : given;
  const int rank = context.output().rank();
  const int batch_rank = rank - (left.size() > 1 ? 1 : 0) - (right.size() > 1 ? 1 : 0);
  const Contraction products{
      matrix_labels(left, batch_rank, batch_rank, rank, !context.get(attr::transpose_left)),
      matrix_labels(right, batch_rank, rank - 1, rank, transposes_right),
      {depth},
      right.size() > 1 ? rank - 1 : no_axis};
  for (int position = 2; position < context.op.data_inputs; ++position) {
    if (broadcast_shape(context.output().shape, context.inputs[position].shape) !=
        context.output().shape) {
      reject("its bias of {} is larger than its output", to_string(context.inputs[position].shape));
    }
  }
  KernelImpl impl = product_kernel(context, products.channels(), depth);
  impl.accumulate = [=](const Tile& tile, Range part, Values& sums) {
    if (flattens) {
      products(
          {tile.context, tile.region, {as_rows(tile, depth, part), tile.inputs[1]}, tile.capture},
          part, sums);
    } else {
      products(tile, part, sums);
    }
  };
  return impl;
}

// The subscripts of both operands and of the result, with "..." and an implicit result spelt out.
Names einsum_terms(const Call& call) {
  const std::string equation = replace_all(call.get(attr::equation), " ", "");
  const std::size_t arrow = equation.find("->");
  Names terms = split(equation.substr(0, arrow), ',');
  if (terms.size() != 2) {
    reject("the equation '{}' does not have two operands", equation);
  }
  std::string batch;
  for (int position = 0; position < 2; ++position) {
    std::string& term = terms[position];
    const int hidden = call.input(position).rank() - (size_of(term) - 3);
    if (term.find("...") != std::string::npos && hidden >= 0 && hidden <= 10) {
      const std::string labels = std::string{"0123456789"}.substr(10 - hidden);
      batch = labels.size() > batch.size() ? labels : batch;
      term = replace_all(term, "...", labels);
    }
    require_rank(call.input(position), size_of(term), size_of(term));
  }
  std::string result = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  const std::string both = terms[0] + terms[1];
  for (char label = 'A'; label <= 'z' && arrow == std::string::npos; ++label) {
    result.append(std::count(both.begin(), both.end(), label) == 1 ? 1 : 0, label);
  }
  terms.push_back(replace_all(result, "...", batch));
  return terms;
}

// An einsum can sum a part at a time if it is a matrix product: it sums over one subscript, which
// both operands have in full, and neither operand repeats a subscript.
std::optional<Accumulation> einsum_accumulation(const Call& call, const Names& terms) {
  Accumulation sums{.is_linear = true};
  std::string summed;
  for (int position = 0; position < 2; ++position) {
    const std::string& term = terms[position];
    for (int axis = 0; axis < size_of(term); ++axis) {
      if (std::ranges::count(term, term[axis]) > 1) {
        return std::nullopt;
      }
      if (!contains(terms[2], term[axis]) && call.shape(position)[axis] != 1) {
        summed += term[axis];
        sums.extent = call.shape(position)[axis];
        sums.cut_axes.push_back(axis);
      }
    }
  }
  return summed.size() == 2 && summed[0] == summed[1] ? std::optional{sums} : std::nullopt;
}

Inference infer_einsum(const Call& call) {
  const Names terms = einsum_terms(call);
  const std::string& result = terms[2];
  std::map<char, int64_t> extents;
  std::vector<Footprint> footprints;
  for (int position = 0; position < 2; ++position) {
    const Shape& shape = call.shape(position);
    footprints.push_back(all_of(shape));
    for (int axis = 0; axis < size_of(shape); ++axis) {
      const char label = terms[position][axis];
      int64_t& extent = extents.try_emplace(label, 1).first->second;
      extent = broadcast_shape({extent}, {shape[axis]}).front();
      if (contains(result, label) && shape[axis] > 1) {
        footprints.back()[axis] = same_as(static_cast<int>(result.find(label)));
      }
    }
  }
  Shape output;
  std::vector<Role> roles;
  for (const char label : result) {
    if (!extents.contains(label)) {
      reject("the result's subscript '{}' is in neither operand, or is repeated", label);
    }
    output.push_back(extents.extract(label).mapped());
    roles.push_back(!contains(terms[1], label)   ? &Work::rows
                    : !contains(terms[0], label) ? &Work::columns
                                                 : &Work::products);
  }
  int64_t depth = 1;
  for (const auto& [label, extent] : extents) {
    depth = checked_mul(depth, extent);
  }
  Inference inferred = splittable(output, footprints, product_work(roles, depth));
  inferred.rules.accumulation = einsum_accumulation(call, terms);
  return inferred;
}

KernelImpl einsum_kernel(const KernelContext& context) {
  context.require_inputs(2, 2);
  const std::string equation = replace_all(context.get(attr::equation), " ", "");
  const Names terms = split(equation.substr(0, equation.find("->")), ',');
  const int rank = context.output().rank();
  Contraction products;
  std::string summed_letters;
  for (int position = 0; position < 2; ++position) {
    const Shape& shape = context.inputs[position].shape;
    const int hidden = std::max(size_of(shape) + 3 - size_of(terms[position]), 0);
    const std::string letters = replace_all(terms[position], "...", std::string(hidden, '.'));
    for (int axis = 0; axis < size_of(shape); ++axis) {
      int label = context.op.rules.inputs[position][axis].output_axis;
      if (label == no_axis && shape[axis] != 1) {
        if (letters[axis] == '.') {
          reject("there is no kernel for it with a sum over '...'");
        }
        if (!contains(summed_letters, letters[axis])) {
          summed_letters += letters[axis];
          products.summed.push_back(shape[axis]);
        }
        label = rank + static_cast<int>(summed_letters.find(letters[axis]));
      }
      (position == 0 ? products.left : products.right).push_back(label);
    }
  }
  products.column_axis = contains(products.left, rank - 1) ? no_axis : rank - 1;
  KernelImpl impl = product_kernel(context, products.channels(),
                                   products.summed.empty() ? 1 : products.summed[0]);
  impl.accumulate = products;
  return impl;
}

}  // namespace

Family matrix_family() {
  return {
      define({.name = "dense", .onnx = {"Gemm"}, .tflite = {"FULLY_CONNECTED"}, .yaml = true},
             infer_product, matrix_product_kernel, {.absorbs_activation = true}),
      define({.name = "matmul", .onnx = {"MatMul"}, .tflite = {"BATCH_MATMUL"}, .yaml = true},
             infer_product, matrix_product_kernel, {.absorbs_activation = true}),
      define({.name = "einsum", .onnx = {"Einsum"}, .converts_to = "BATCH_MATMUL"}, infer_einsum,
             einsum_kernel),
  };
}

}  // namespace spillway::ops
