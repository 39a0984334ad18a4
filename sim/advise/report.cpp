// Prints advice as text and as JSON. Both call a what-if a "lever".
#include "sim/run/report.h"

#include "sim/advise/advice.h"
#include "sim/advise/levers.h"
#include "sim/advise/npu/npu_use.h"
#include "sim/options/table.h"
#include "sim/report/table.h"
#include "sim/run/notes.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/throughput/steady_report.h"
#include "sim/study/findings/caveats.h"
#include "support/formats/json.h"

namespace spillway::advise {
namespace {

// These lists are in the order of `Effect`.
const Names effect_names{"fits", "faster", "closer", "none", "slower", "fails"};
const Names effect_titles{"These make it fit; first those that run on the board as it is",
                          "These make it faster; first those that run on the board as it is",
                          "These come closer, but are not enough alone",
                          "These do nothing",
                          "These make it slower",
                          "These make it worse"};

std::string speed_text(const study::Result& result) {
  return !result.simulation          ? ""
         : result.simulation->steady ? run::frame_rate_text(*result.simulation)
                                     : run::latency_text(result);
}

Names row_of(const std::string& name, const study::Result& result, const std::string& change,
             const study::Request& request) {
  const std::optional<Bytes> min_sram = result.min_sram();
  return {name,
          (result.passes() ? "pass" : "fail: " + to_string(result.failures.front().kind)) +
              (result.imports && !result.imports->holds_across_assumptions() ? "?" : "") +
              (result.passes() && study::plan_caveat(result) ? " on paper" : ""),
          min_sram         ? to_string(*min_sram)
          : result.imports ? ""
                           : "none",
          speed_text(result),
          change,
          command_line(options::flags_of(request))};
}

std::string headline(const Advice& advice) {
  const study::Result& result = advice.as_asked;
  if (result.passes()) {
    const std::optional<sim::SteadyState>& steady = result.simulation->steady;
    return fmt::format(
        "PASS  {} fits {} and {} {}; the bottleneck is {}{}\n", result.graph.name,
        run::label_of(result.platform), steady ? "runs" : "takes", speed_text(result),
        steady ? steady->bottleneck : sim::largest_of(result.simulation->critical_path),
        run::caveat_clause(result));
  }
  std::string text =
      fmt::format("FAIL  {} as asked, and no lever helps\n", run::refusal_clause(result));
  if (advice.passes()) {
    const TriedWhatIf& best = advice.tried.front();
    text = fmt::format("FIXABLE  {} as asked, but does with {}{}\n", run::refusal_clause(result),
                       best.what_if.name, run::caveat_clause(best.result));
  }
  for (const planner::Failure& failure : result.failures) {
    text += fmt::format("  {}: {}\n", to_string(failure.kind), failure.message);
  }
  return text;
}

std::string what_if_caveats(const Advice& advice) {
  std::map<std::string, Names> names_by_caveat;
  const study::Result* timed = advice.as_asked.simulation ? &advice.as_asked : nullptr;
  for (const TriedWhatIf& tried : advice.tried) {
    if (!tried.result.simulation) {
      continue;
    }
    timed = timed != nullptr ? timed : &tried.result;
    for (const std::string& caveat : study::caveats_of(tried.result)) {
      names_by_caveat[caveat].push_back(tried.what_if.name);
    }
    if (const auto notice = study::usual_runtime_notice(tried.result)) {
      names_by_caveat[*notice].push_back(tried.what_if.name);
    }
  }
  std::string text;
  for (const auto& [caveat, what_ifs] : names_by_caveat) {
    text += fmt::format("\nWith {}: {}.\n", join(what_ifs, "; "), caveat);
  }
  return timed == nullptr ? text
                          : text +
                                fmt::format("\nOf the first {} above\n",
                                            timed->simulation->steady ? "frame rate" : "latency") +
                                report::format_table(run::accuracy_rows(*timed), "ll");
}

// Returns the operator and the tensor at which the failing pool is fullest. If the weights
// overflow, it returns the largest constant.
std::pair<const Operator*, const Tensor*> culprit_of(const Advice& advice) {
  if (!advice.is_stuck()) {
    return {};
  }
  const study::Result& result = advice.as_asked;
  const Graph& graph = result.graph;
  if (result.fails_by(planner::FailureKind::unsupported)) {
    return {};
  }
  if (const planner::Failure& failure = result.failures.front(); failure.op && failure.tensor) {
    return {&graph.operators[*failure.op], &graph.tensors[*failure.tensor]};
  }
  std::pair<const Operator*, const Tensor*> largest{};
  for (const Operator& op : graph.operators) {
    for (const TensorId id : op.inputs) {
      const Tensor& tensor = graph.tensors[id];
      if (tensor.is_constant() &&
          (largest.second == nullptr || tensor.bytes() > largest.second->bytes())) {
        largest = {&op, &tensor};
      }
    }
  }
  return largest;
}

struct CompileCommand {
  std::string subject;
  std::string command;
};

// Takes the best lever that is our own firmware for the board and the model as they are. If no such
// lever helps, it takes the request itself.
std::optional<CompileCommand> compile_command(const Advice& advice) {
  const auto compiles = [](const study::Result& result) {
    return result.passes() && result.platform.runtime.is_firmware();
  };
  const auto best = std::ranges::find_if(advice.tried, [&](const TriedWhatIf& tried) {
    return tried.effect <= Effect::faster && tried.what_if.change <= Change::system &&
           compiles(tried.result);
  });
  const bool has_lever = best != advice.tried.end();
  if (!has_lever && !compiles(advice.as_asked)) {
    return std::nullopt;
  }
  const study::Request& request = has_lever ? best->what_if.request : advice.request;
  Names words = options::flags_of(request);
  words.insert(words.begin(), {"spillway", "compile", request.model});
  words.insert(words.end(), {"-o", "net", "--name", "net"});
  return CompileCommand{has_lever ? "with " + best->what_if.name : "as asked",
                        command_line(std::move(words))};
}

}  // namespace

std::string text_report(const Advice& advice) {
  const bool is_for_throughput =
      advice.request.planner_options.objective == planner::Objective::throughput;
  std::vector<Names> rows{
      {"", "verdict", "floor", is_for_throughput ? "frame rate" : "latency", "changes", "flags"},
      row_of("as asked", advice.as_asked, "", advice.request)};
  for (const TriedWhatIf& tried : advice.tried) {
    rows.push_back(row_of(tried.what_if.name, tried.result, name_of(tried.what_if.change),
                          tried.what_if.request));
  }
  const Names lines = split(report::format_table(rows, "llrrll"), '\n');
  std::string text = headline(advice);
  for (const std::string& finding : npu_findings(advice.as_asked)) {
    text += fmt::format("  {}\n", finding);
  }
  text += fmt::format("\n{}\n{}\n", lines[0], lines[1]);
  for (std::size_t i = 0; i < advice.tried.size(); ++i) {
    if (const Effect effect = advice.tried[i].effect;
        i == 0 || effect != advice.tried[i - 1].effect) {
      text += fmt::format("\n{}\n", effect_titles[static_cast<std::size_t>(effect)]);
    }
    text += lines[i + 2] + '\n';
    const TriedWhatIf& tried = advice.tried[i];
    if (const auto& change = tried.what_if.on_board; change && tried.effect <= Effect::closer) {
      text += fmt::format("      on the board: {} [{}]\n", change->what, change->source);
    }
  }
  text += refusals_text(advice.refused);
  if (const auto [op, tensor] = culprit_of(advice); op != nullptr) {
    text +=
        fmt::format("\nOn this hardware the network itself must shrink: '{}' ({} {}, {}) at {}.\n",
                    tensor->name, to_string(tensor->shape), to_string(tensor->type),
                    to_string(tensor->bytes()), describe(*op));
  }
  text += what_if_caveats(advice);
  if (advice.as_asked.platform.imports) {
    text +=
        "\nA verdict marked ? depends on the assumptions. A change of structure needs a re-export, "
        "but keeps the answers.";
  }
  text += fmt::format(
      "\nA lever that changes the model alters its answers, and needs a re-export. "
      "To run one:\n  spillway run {} FLAGS\n",
      command_line({advice.request.model}));
  if (const std::optional<CompileCommand> compile = compile_command(advice)) {
    text += fmt::format("\nTo compile it {}:\n  {}\n", compile->subject, compile->command);
  }
  return text;
}

std::string json_report(const Advice& advice) {
  Json as_asked = run::result_json(advice.as_asked);
  Json report{{"version", as_asked["version"]},
              {"verdict", advice.passes() ? "pass" : "fail"},
              {"findings", npu_findings(advice.as_asked)},
              {"levers", Json::array()},
              {"refused", refusals_json(advice.refused)},
              {"must_shrink", nullptr}};
  for (const TriedWhatIf& tried : advice.tried) {
    Json& entry = report["levers"].emplace_back(what_if_json(tried.what_if));
    entry["effect"] = effect_names[static_cast<std::size_t>(tried.effect)];
    entry["runtime_can_run"] = !study::plan_caveat(tried.result);
    entry.update(run::result_json(tried.result));
  }
  if (const auto [op, tensor] = culprit_of(advice); op != nullptr) {
    report["must_shrink"] = {
        {"operator", op->name}, {"tensor", tensor->name}, {"bytes", tensor->bytes().count}};
  }
  const std::optional<CompileCommand> compile = compile_command(advice);
  report["compile_command"] = compile ? Json(compile->command) : Json{};
  report["as_asked"] = std::move(as_asked);
  return json_text(report);
}

}  // namespace spillway::advise
