#include "sim/engine/verification.h"

#include <cmath>

#include "planner/plan/access.h"
#include "planner/plan/frames/frames.h"
#include "support/formats/lz4.h"
#include "support/processes/serialization.h"
#include "workloads/graph/analyses/constants.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/reference/online_error.h"

namespace spillway::sim {
namespace {

struct Difference {
  int64_t count = 0;
  std::string first;
};

Difference difference(const Tensor& tensor, const Box& region, std::string_view actual,
                      std::string_view expected) {
  Difference result;
  if (actual == expected) {
    return result;
  }
  const TensorSlice got = decode_slice(tensor, region, actual);
  const TensorSlice wanted = decode_slice(tensor, region, expected);
  for_each_index(region, [&](const Shape& index) {
    const double a = got.at(index);
    const double b = wanted.at(index);
    if (a != b && !(std::isnan(a) && std::isnan(b)) && result.count++ == 0) {
      result.first = fmt::format("{:.9g} at [{}] of '{}', where the untiled graph has {:.9g}", a,
                                 index.empty() ? "" : replace_all(to_string(index), "x", ", "),
                                 tensor.name, b);
    }
  });
  return result;
}

using BlockSizes =
    std::map<BufferId, std::size_t>;  // A packed buffer may be longer than its block.

// Verifies one frame. A command reads its operands when it starts, and writes its results when it
// ends. In between, its results hold poison, so that a reader that comes too early gets wrong
// values. Nothing that the command touches may change meanwhile, which catches a writer that comes
// too early.
class Verifier {
 public:
  Verifier(const reference::Evaluation& expected, const Platform& platform, const Plan& plan,
           BlockSizes& block_sizes)
      : expected_{expected},
        graph_{expected.graph},
        platform_{platform},
        plan_{plan},
        roots_{storage_roots(graph_)},
        block_sizes_{block_sizes} {
    kernels_.reserve(graph_.operators.size());
    for (const Operator& op : graph_.operators) {
      kernels_.emplace_back(graph_, op);
    }
    refuse_shared_transposes();
  }

  void load_weights_and_state(DebugPort& port) {
    for (BufferId id = 0; id < size_of(plan_.buffers); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (holds_weights(buffer.pool) && graph_.tensors[buffer.tensor].is_constant() &&
          !is_held_aside(id)) {
        std::string bytes = constant_bytes(graph_, buffer.tensor, buffer.region);
        if (buffer.content == Content::packed) {
          bytes = lz4_pack(bytes).bytes;
          block_sizes_[id] = bytes.size();
        }
        fill(port, id, bytes);
      } else if (expected_.first_states.contains(buffer.tensor)) {
        fill(port, id, expected_.first_states.at(buffer.tensor));
      }
    }
  }

  void load_inputs(DebugPort& port) const {
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      if (plan_.inputs[i] != no_buffer && !is_held_aside(plan_.inputs[i])) {
        fill(port, plan_.inputs[i], expected_.bytes(graph_.inputs[i]));
      }
    }
  }

  MatrixJob* start(int id, DebugPort& port, DataRole data_role, const Job& job) {
    const Command& command = plan_.commands[id];
    Running& running = running_[id];
    if (command.kind == CommandKind::view) {
      return nullptr;
    }
    running.accesses = accesses_of(graph_, command);
    running.patterns = patterns_of(graph_, platform_, plan_, command, running.accesses);
    running.is_copied_by_engine = data_role == DataRole::copies;
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      const Access& access = running.accesses[i];
      if (is_held_aside(access.buffer)) {
        running.patterns[i] = {};
        running.is_copied_by_engine = false;
        running.bytes.push_back(
            crop(graph_.tensors[access.tensor], expected_.bytes(access.tensor), access.region));
      } else {
        running.bytes.push_back(port.read(running.patterns[i]));
      }
    }
    with_faults_noted(id, [&] {
      if (data_role == DataRole::multiplies && command.kind != CommandKind::finish) {
        const bool is_part = command.kind == CommandKind::accumulate;
        running.matrices = kernels_[command.op].as_matrices(
            command.region, is_part ? std::optional{command.part} : std::nullopt,
            inputs_of(command, running), job.array->shape);
      }
      if (!running.matrices) {
        work_out(command, running);
      }
    });
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      if (running.accesses[i].direction == Direction::write &&
          !is_held_aside(running.accesses[i].buffer)) {
        port.write(running.patterns[i], std::string(running.bytes[i].size(), poison));
      }
    }
    for (const AccessPattern& pattern : running.patterns) {
      running.left_as.push_back(port.read(pattern));
    }
    return running.matrices ? &*running.matrices : nullptr;
  }

  void end(int id, DebugPort& port) {
    Running running = std::move(running_.extract(id).mapped());
    if (const std::optional<MatrixJob>& job = running.matrices) {
      with_faults_noted(id, [&] { compute(plan_.commands[id], running); });
      const int64_t results = job->shape.count * job->shape.rows * job->shape.columns;
      array_macs_ += results * job->shape.depth;
      array_results_ += job->requantisation ? results : 0;
    }
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      const Access& access = running.accesses[i];
      const std::string held = port.read(running.patterns[i]);
      if (running.is_copied_by_engine && access.direction == Direction::write) {
        running.bytes[i] = held;
      } else if (held != running.left_as[i]) {
        note(id, fmt::format("races with another, which writes to buffer {} ('{}') while it runs",
                             access.buffer, graph_.tensors[access.tensor].name));
      }
    }
    if (const Command& command = plan_.commands[id];
        command.online_input && command.kind == CommandKind::finish) {
      settle_online_results(running.accesses.back(), running.bytes.back());
    }
    bool is_compared = false;
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      const Access& access = running.accesses[i];
      if (access.direction == Direction::write) {
        if (!running.is_copied_by_engine && !is_held_aside(access.buffer)) {
          port.write(running.patterns[i], running.bytes[i]);
        }
        if (plan_.buffers[access.buffer].holds_values()) {
          compare(id, access, running.bytes[i]);
          is_compared = true;
        }
      }
    }
    commands_ += is_compared ? 1 : 0;
  }

  // It is called once the frame has ended.
  [[nodiscard]] Verification judge(DebugPort& port) const {
    Verification result{.frames = 1,
                        .commands = commands_,
                        .compared = compared_,
                        .array_macs = array_macs_,
                        .array_results = array_results_,
                        .online_error = online_error_};
    Names findings(first_fault_.empty() ? 0 : 1, first_fault_);
    for (const TensorId id : graph_.outputs) {
      const Tensor& tensor = graph_.tensors[id];
      const BufferId buffer = plan_.outputs[result.outputs.size()];
      const std::string bytes = is_held_aside(buffer)
                                    ? std::string{expected_.bytes(id)}
                                    : port.read({base_of(buffer), tensor.bytes()});
      const int64_t count =
          difference(tensor, whole(tensor.shape), bytes, expected_.bytes(id)).count;
      if (count > 0) {
        findings.push_back(fmt::format("the output '{}' differs in {} of {}", tensor.name,
                                       with_commas(count),
                                       counted(volume(tensor.shape), "element")));
      }
      result.outputs.push_back({tensor, bytes, count});
    }
    result.mismatch = join(findings, "; ");
    return result;
  }

 private:
  // Each list has an entry for each access.
  struct Running {
    std::vector<Access> accesses;
    std::vector<AccessPattern> patterns;
    Names bytes;    // These were read at the start, or are to be written at the end.
    Names left_as;  // Memory held these once the command had started.
    bool is_copied_by_engine = false;
    std::optional<MatrixJob> matrices;  // The command's engine multiplies these.
  };

  // Some buffers never hold real bytes in memory: a compiler's encodings and shared storage, which
  // spillway does not write, and values that are chained inside an engine. Each value is compared
  // when it is made, so the expected value can stand in for it afterwards.
  [[nodiscard]] bool is_held_aside(BufferId id) const {
    const Buffer& buffer = plan_.buffers[id];
    return buffer.content >= Content::encoded || graph_.tensors[buffer.tensor].encoding != nullptr;
  }

  template <class Action>
  void with_faults_noted(CommandId id, const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      // The untiled graph was evaluated without an error, so the fault is in the bytes that this
      // command read.
      note(id, fmt::format("cannot use what it reads: {}", error.what()));
    }
  }

  // A constant that is a transposed view of another has the right addresses for timing, but its
  // elements lie in another order.
  void refuse_shared_transposes() const {
    for (TensorId id = 0; id < size_of(graph_.tensors); ++id) {
      if (graph_.tensors[id].is_constant() && roots_[id] != id &&
          expected_.bytes(id) != expected_.bytes(roots_[id])) {
        reject(
            "the constants '{}' and '{}' share their bytes but not their order, and no "
            "kernel reads weights that way",
            graph_.tensors[roots_[id]].name, graph_.tensors[id].name);
      }
    }
  }

  [[nodiscard]] Address base_of(BufferId id) const {
    const Buffer& buffer = plan_.buffers[id];
    return platform_.pool(buffer.pool).base + buffer.offset.count;
  }

  void fill(DebugPort& port, BufferId id, std::string_view bytes) const {
    bytes = bytes.substr(0, plan_.buffers[id].size.count);
    port.write({base_of(id), Bytes{static_cast<int64_t>(bytes.size())}}, bytes);
  }

  void work_out(const Command& command, Running& running) {
    if (running.accesses.empty()) {
      return;
    }
    if (!command.is_transfer()) {
      compute(command, running);
      return;
    }
    std::string& result = running.bytes.back();
    const std::size_t size = result.size();
    if (command.kind == CommandKind::receive) {
      result = crop(graph_.tensors[command.tensor], expected_.bytes(roots_[command.tensor]),
                    command.region);
    } else if (command.kind == CommandKind::unpack) {
      const std::string_view block = running.bytes.front();
      result = lz4_unpack(block.substr(0, block_sizes_[command.reads.front()]),
                          graph_.tensors[command.tensor].bytes(command.region));
    } else {
      result = running.bytes.front();
      if (plan_.buffers[command.writes.front()].content == Content::packed) {
        block_sizes_[command.writes.front()] = block_sizes_[command.reads.front()];
      }
    }
    result.resize(size, poison);
  }

  [[nodiscard]] std::vector<TensorSlice> inputs_of(const Command& command,
                                                   const Running& running) const {
    std::vector<TensorSlice> inputs(graph_.operators[command.op].inputs.size());
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      const Access& access = running.accesses[i];
      if (access.is_operand() && access.direction == Direction::read) {
        inputs[access.position] =
            decode_slice(graph_.tensors[access.tensor], access.region, running.bytes[i]);
      }
    }
    // No command reads what is folded into the parameters, but the kernel needs its values.
    const Operator& op = graph_.operators[command.op];
    for (const int position : op.folded_inputs) {
      const TensorId id = op.inputs[position];
      if (const Box region = graph_.input_region(op, position, command.region);
          volume(region) > 0) {
        inputs[position] =
            decode_slice(graph_.tensors[id], region, constant_bytes(graph_, id, region));
      }
    }
    return inputs;
  }

  void compute(const Command& command, Running& running) const {
    const ops::Kernel& kernel = kernels_[command.op];
    const MatrixJob* multiplied = running.matrices ? &*running.matrices : nullptr;
    std::vector<TensorSlice> inputs = inputs_of(command, running);
    ops::Kernel::Sums sums;
    ops::Kernel::Sums statistics;
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      if (const Access& access = running.accesses[i]; !access.is_operand()) {
        (access.position == Access::of_sums ? sums : statistics) = {
            plan_.buffers[access.buffer].region, running.bytes[i]};
      }
    }
    if (command.kind == CommandKind::exponentiate) {
      const TensorSlice block = kernel.exponentiate(command.region, std::move(inputs), statistics);
      running.bytes.rbegin()[1] =
          encode_slice(graph_.tensors[running.accesses.back().tensor], block);
      running.bytes.back() = std::move(statistics.bytes);
      return;
    }
    if (command.online_input) {
      kernel.rescale(*command.online_input, statistics, command.kind == CommandKind::finish, sums);
    }
    if (command.kind == CommandKind::accumulate) {
      kernel.accumulate(command.region, command.part, std::move(inputs), sums, multiplied);
      running.bytes.back() = std::move(sums.bytes);
      return;
    }
    const std::vector<TensorSlice> outputs =
        command.kind == CommandKind::finish
            ? std::vector{kernel.finish(command.region, std::move(inputs), sums)}
            : kernel.compute(command.region, std::move(inputs), multiplied);
    for (std::size_t i = 0; i < running.accesses.size(); ++i) {
      const Access& access = running.accesses[i];
      if (access.direction == Direction::write) {
        running.bytes[i] = encode_slice(graph_.tensors[access.tensor], outputs[access.position]);
      }
    }
  }

  // Results that are within the tolerance give way to the untiled graph's, so that all later ones
  // can still be compared bit for bit. Any others stay, and then show as a mismatch.
  void settle_online_results(const Access& access, std::string& bytes) {
    const double error = online_errors_.measure(expected_, access.tensor, access.region, bytes);
    online_error_ = std::max(online_error_.value_or(0), error);
    if (error <= reference::online_tolerance) {
      bytes = crop(graph_.tensors[access.tensor], expected_.bytes(access.tensor), access.region);
    }
  }

  void compare(CommandId id, const Access& access, const std::string& bytes) {
    const Tensor& tensor = graph_.tensors[access.tensor];
    compared_ += tensor.bytes(access.region);
    if (first_fault_.empty()) {
      const Difference found =
          difference(tensor, access.region, bytes,
                     crop(tensor, expected_.bytes(access.tensor), access.region));
      if (found.count > 0) {
        note(id, "writes " + found.first);
      }
    }
  }

  void note(CommandId id, const std::string& fault) {
    if (first_fault_.empty()) {
      first_fault_ =
          fmt::format("command {}, {}, {}", id, describe(graph_, plan_.commands[id]), fault);
    }
  }

  const reference::Evaluation& expected_;
  const Graph& graph_;
  const Platform& platform_;
  const Plan& plan_;
  std::vector<TensorId> roots_;
  std::vector<ops::Kernel> kernels_;
  BlockSizes& block_sizes_;
  std::map<CommandId, Running> running_;
  int64_t commands_ = 0;
  Bytes compared_;
  int64_t array_macs_ = 0;
  int64_t array_results_ = 0;
  reference::OnlineErrors online_errors_;
  std::optional<double> online_error_;
  std::string first_fault_;
};

// Gives each frame in flight its own expected values and its own verifier, and adds up what they
// find. Weights and state are loaded once, so later frames see what the plan has left of them.
class FrameVerifiers final : public FunctionalModel {
 public:
  FrameVerifiers(const reference::Evaluation& first, const Platform& platform, const Plan& plan)
      : first_{first}, platform_{platform}, plan_{plan} {
    for (int room = 1; room < plan.frames_in_flight; ++room) {
      other_rooms_.push_back(later_frame(plan, room));
    }
    verifiers_.try_emplace(0, first, platform, plan, block_sizes_);
  }

  void load(int frame, DebugPort& port) override {
    if (frame == 0) {
      verifiers_.at(0).load_weights_and_state(port);
    } else {
      expected_[frame] = reference::evaluate_next(frame == 1 ? first_ : expected_.at(frame - 1));
      expected_.erase(frame - plan_.frames_in_flight);
      const int room = frame % plan_.frames_in_flight;
      verifiers_.try_emplace(frame, expected_.at(frame), platform_,
                             room == 0 ? plan_ : other_rooms_[room - 1], block_sizes_);
    }
    verifiers_.at(frame).load_inputs(port);
  }

  void unload(int frame, DebugPort& port) override {
    Verification found = verifiers_.at(frame).judge(port);
    verifiers_.erase(frame);
    if (frame == 0) {
      all_ = std::move(found);
      return;
    }
    ++all_.frames;
    all_.commands += found.commands;
    all_.compared += found.compared;
    all_.array_macs += found.array_macs;
    all_.array_results += found.array_results;
    all_.online_error = std::max(all_.online_error, found.online_error);
    for (std::size_t i = 0; i < all_.outputs.size(); ++i) {
      all_.outputs[i].differing = std::max(all_.outputs[i].differing, found.outputs[i].differing);
    }
    if (all_.mismatch.empty() && !found.mismatch.empty()) {
      all_.mismatch = fmt::format("in frame {}, {}", frame, found.mismatch);
    }
  }

  MatrixJob* start(int frame, int command, DebugPort& port, DataRole data_role,
                   const Job& job) override {
    return verifiers_.at(frame).start(command, port, data_role, job);
  }

  void end(int frame, int command, DebugPort& port) override {
    verifiers_.at(frame).end(command, port);
  }

  std::string collect() override {
    Names bytes;
    Shape differing;
    for (const VerifiedOutput& output : all_.outputs) {
      bytes.push_back(output.bytes);
      differing.push_back(output.differing);
    }
    return serialized(all_.frames, all_.commands, all_.compared, all_.array_macs,
                      all_.array_results, all_.online_error, all_.mismatch, bytes, differing);
  }

  // Reads, in the parent, what `collect` has returned in the simulation's process.
  [[nodiscard]] Verification received(std::string collected) const {
    Verification all;
    Names bytes;
    Shape differing;
    deserialize(std::move(collected), all.frames, all.commands, all.compared, all.array_macs,
                all.array_results, all.online_error, all.mismatch, bytes, differing);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      all.outputs.push_back(
          {first_.graph.tensors[first_.graph.outputs[i]], bytes[i], differing[i]});
    }
    return all;
  }

 private:
  const reference::Evaluation& first_;
  const Platform& platform_;
  const Plan& plan_;
  std::vector<Plan> other_rooms_;
  BlockSizes block_sizes_;
  std::map<int, reference::Evaluation> expected_;  // By frame, for those after the first.
  std::map<int, Verifier> verifiers_;              // By frame.
  Verification all_;
};

}  // namespace

std::pair<Simulation, Verification> simulate_and_verify(const reference::Evaluation& expected,
                                                        const Platform& platform, const Plan& plan,
                                                        SimulationOptions options) {
  FrameVerifiers verifier{expected, platform, plan};
  options.functional_model = &verifier;
  Simulation simulation = simulate(expected.graph, platform, plan, options);
  std::string collected = std::move(simulation.record.collected);
  return {std::move(simulation), verifier.received(std::move(collected))};
}

}  // namespace spillway::sim
