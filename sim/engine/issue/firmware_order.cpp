#include "sim/engine/issue/firmware_order.h"

#include <cmath>
#include <deque>
#include <memory>

#include "planner/firmware/call_counts.h"
#include "planner/firmware/issue_order.h"
#include "planner/plan/facts.h"
#include "planner/plan/firmware/counted_call.h"
#include "planner/plan/firmware/dispatch.h"
#include "planner/plan/firmware/sram_waits.h"
#include "sim/engine/issue/code_fetches.h"

namespace spillway::sim {
namespace {

// What the core does for a command, beyond its job.
struct Extras {
  Cycles cycles;
  std::vector<CodeUse> code;
  int64_t entry = 0;
};

struct IssuedFirmware {
  CodeFetches fetches;
  std::vector<Extras> extras;

  [[nodiscard]] Job with_extras(Job job, CommandId id) const {
    const Extras& own = extras[id];
    if (!own.code.empty()) {
      job.setup += own.cycles;
      fetches.add_to(job, own.code, own.entry);
    }
    return job;
  }
};

void wait_in_order(const Platform& platform, const Plan& plan,
                   const std::vector<firmware::Issue>& issues, Program& program) {
  std::deque<CommandId> tickets;
  std::optional<CommandId> previous;
  const auto is_started = [&](CommandId id) {
    return platform.engines[plan.commands[id].engine].dma() != nullptr;
  };
  for (const firmware::Issue& issue : issues) {
    Program::Step& step = program.steps[issue.command];
    step.waits_for = issue.waits;
    if (is_started(issue.command)) {
      step.behind = tickets.empty() ? std::nullopt : std::optional{tickets.back()};
      tickets.push_back(issue.command);
    }
    if (size_of(tickets) > firmware::CopyTickets::count) {
      step.waits_for.push_back(tickets.front());
      tickets.pop_front();
    }
    if (previous && is_started(*previous)) {
      program.steps[*previous].next_after_start = issue.command;
      step.waits_for_start = true;
    } else if (previous) {
      step.waits_for.push_back(*previous);
    }
    previous = issue.command;
  }
}

Extras extras_of(const Graph& graph, const Platform& platform, const Plan& plan, CommandId id,
                 const McuSpec& core, const firmware::CallCount& count, CodeFetches& fetches) {
  // A kernel that has not been counted is taken to be one of the small ones.
  constexpr Bytes usual_code{600};
  constexpr Bytes usual_looped{200};
  const Command& command = plan.commands[id];
  const Dispatch& dispatch = *core.dispatch;
  Extras extras;
  extras.entry = command.is_transfer() ? size_of(graph.operators) + command.tensor : command.op;
  extras.code.push_back(fetches.use_of(CodeFetches::runtime, dispatch.code, {}));
  double each_call = command.is_transfer() ? core.copy_cycles.value_or(0) : dispatch.call_cycles;
  double cycles = 0;
  if (platform.engines[command.engine].dma() != nullptr) {
    cycles = static_cast<double>(std::max<int64_t>(count.pieces - 1, 0)) * dispatch.start_cycles;
    extras.code.push_back(fetches.use_of(CodeFetches::hooks, usual_code, {}));
  } else if (const CountedCode* code = counted_call_of(graph, platform, plan, command).code) {
    Trips once;
    once.set(Trip::calls, 1);
    each_call += code->cycles(once);
    extras.code.push_back(fetches.use_of(code->name, code->size, code->looped, code->offset));
  } else {
    const std::string name = command.is_transfer() ? "" : graph.operators[command.op].type;
    extras.code.push_back(fetches.use_of(name, usual_code, usual_looped));
  }
  extras.cycles =
      Cycles{std::llround(cycles + each_call * static_cast<double>(count.further_calls))};
  for (const CodeUse& use : extras.code) {
    extras.cycles += fetches.first_pass_stalls(use);
  }
  return extras;
}

}  // namespace

void follow_firmware(const Graph& graph, const Platform& platform, const Plan& plan,
                     Program& program) {
  const std::optional<CopyStart> start = copy_start_of(platform);
  if (!start || !platform.engines[start->core].mcu()->dispatch) {
    return;
  }
  const McuSpec& core = *platform.engines[start->core].mcu();
  const std::vector<firmware::Issue> issues = firmware::issue_order(graph, plan);
  const std::vector<firmware::CallCount> counts = firmware::call_counts(graph, plan);
  const firmware::FlashSizes sizes = firmware::flash_sizes(plan, firmware::program_of(graph, plan));
  wait_in_order(platform, plan, issues, program);

  const auto issued = std::make_shared<IssuedFirmware>(IssuedFirmware{
      CodeFetches{platform, start->core, sizes}, std::vector<Extras>(counts.size())});
  for (const firmware::Issue& issue : issues) {
    issued->extras[issue.command] = extras_of(graph, platform, plan, issue.command, core,
                                              counts[issue.command], issued->fetches);
  }
  program.start_of = [issued, bare = std::move(program.start_of)](CommandId id) {
    return issued->with_extras(bare(id), id);
  };
  // The stack lies above the pool's peak, which only a whole plan knows. So a job cannot have
  // allowed for a stack in a slower part of the SRAM.
  const Bytes stack = std::max(peak_of(plan, PoolKind::fast), reserved_peak(plan, PoolKind::fast));
  const bool is_stack_slower = waits_for_fast_pool(platform, start->core, stack) &&
                               !waits_for_fast_pool(platform, start->core, {});
  program.job_of = [=, &graph, &platform, &plan, bare = std::move(program.job_of)](CommandId id) {
    Job job = bare(id);
    const Command& command = plan.commands[id];
    if (is_stack_slower && !command.is_transfer()) {
      wait_for_each_access(platform, counted_call_of(graph, platform, plan, command), stack, job);
    }
    const DmaSpec* dma = platform.engines[command.engine].dma();
    if (dma == nullptr) {
      return issued->with_extras(std::move(job), id);
    }
    // The hooks' own instructions have set the copy up.
    job.setup = std::max(job.setup - dma->setup_cycles, Cycles{});
    return job;
  };
}

}  // namespace spillway::sim
