// The steps are these:
//  1. Put the commands in the order in which one core issues them (issue_order.h).
//  2. Turn each into calls of kernels (calls/).
//  3. Fold each stage's repeats into loops, and encode them (table/).
#include "planner/firmware/program.h"

#include "planner/firmware/calls/call_maker.h"
#include "planner/firmware/issue_order.h"
#include "planner/firmware/table/encoding.h"
#include "planner/plan/facts.h"
#include "support/formats/lz4.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::firmware {

namespace {

void check_executable(const Plan& plan) {
  if (plan.frames_in_flight > 1 || std::ranges::any_of(plan.commands, &Command::runs_once)) {
    reject("firmware runs one whole frame at a time, and keeps no weights between frames");
  }
  for (const Buffer& buffer : plan.buffers) {
    if (!contains(main_pools, buffer.pool)) {
      reject("firmware has only the fast, slow and weights pools, but the plan uses the {} pool",
             to_string(buffer.pool));
    }
    if (buffer.content > Content::packed) {
      reject("firmware has no buffers whose content is '{}'", name_of(buffer.content));
    }
  }
}

}  // namespace

Bytes Program::parameter_bytes() const {
  Bytes size;
  for (const Parameters& one : parameters) {
    size += Bytes{sizeof(std::int32_t)} * one.size;
  }
  return size;
}

Program program_of(const Graph& graph, const Plan& plan) {
  check_executable(plan);
  Program program;
  CallMaker maker{graph, plan};
  std::vector<Item> items;
  std::vector<Call> of_stage;
  const auto end_stage = [&] {
    program.calls += size_of(of_stage);
    std::ranges::move(fold_loops(std::exchange(of_stage, {})), std::back_inserter(items));
  };

  int stage = 0;
  CopyTickets tickets;
  for (const Issue& issue : issue_order(graph, plan)) {
    const Command& command = plan.commands[issue.command];
    const bool is_copy = command.kind == CommandKind::copy;
    if (!is_copy && std::exchange(stage, command.stage) != command.stage) {
      end_stage();
    }
    for (Call& call : maker.calls_of(issue.command)) {
      call.fields[Call::waits] = tickets.wait_for(issue.waits);
      if (is_copy) {
        tickets.start(issue.command);
        ++program.copies;
      }
      of_stage.push_back(call);
      program.call_commands.push_back(issue.command);
    }
  }
  end_stage();

  EncodedTable encoded = encode_table(items);
  program.table = std::move(encoded.bytes);
  program.first_item = encoded.first_item;
  program.kernels = maker.kernels();
  program.parameters = maker.parameters();
  return program;
}

Words parameter_words(const Graph& with_scales, const Program& program) {
  Words all;
  for (const Parameters& parameters : program.parameters) {
    const Words words = parameters.make(with_scales);
    ensure(size_of(words) == parameters.size, "a kernel's parameters are not of the planned size");
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

std::string weights_image(const Graph& with_scales, const Plan& plan) {
  std::string image(peak_of(plan, PoolKind::weights).count, '\0');
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.pool == PoolKind::weights && buffer.size > Bytes{0}) {
      std::string bytes = constant_bytes(with_scales, buffer.tensor, buffer.region);
      if (buffer.content == Content::packed) {
        bytes = lz4_pack(bytes).bytes;
      }
      ensure(std::ssize(bytes) <= buffer.size.count, "weights are larger than their buffer");
      std::ranges::copy(bytes, image.begin() + buffer.offset.count);
    }
  }
  return image;
}

}  // namespace spillway::firmware
