#include "sim/options/table.h"

#include "planner/strategies/planners.h"
#include "sim/options/bindings.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::options {
namespace {

// A row is its group, its flag and its binding. In the bindings, `r` is the request.
std::vector<Option> make_table() {
  return {
      {Group::platform,
       Flag{"-p,--platform", "NAME|FILE", "A built-in platform or a YAML file (default: generic)"},
       bind_text([](auto& r) -> auto& { return r.platform; })},
      {Group::platform,
       Flag{"--runtime", "NAME|FILE",
            "Kernels, overheads and planner, such as tflm-cmsis-nn (default: the platform's)"},
       bind_text([](auto& r) -> auto& { return r.platform_options.runtime; })},
      {Group::platform,
       Flag{"-m,--memory", "FAST[+SLOW]",
            "Pool sizes, such as 256K+8M; one size means no slow pool", repeatable},
       bind_memory()},
      {Group::platform, Flag{"-f,--flash", "SIZE", "The size of the weights pool"}, bind_flash()},
      {Group::platform,
       Flag{"--reserve", "RAM[+FLASH]",
            "What the pools leave for the application, such as 32K+128K"},
       bind_reserve()},
      {Group::platform,
       Flag{"--set", "KEY=VALUE", "Such as memories.psram.clock=40MHz; repeatable", repeatable},
       bind_settings()},

      {Group::model,
       Flag{"--input-shape", "NAME:SHAPE", "Such as input:1x3x160x160; repeatable", repeatable},
       bind_input_shapes()},
      {Group::model,
       Flag{"--fix", "NAME=VALUE", "Makes an input a constant, such as sr=16000; repeatable",
            repeatable},
       bind_assignments(
           [](auto& r) -> auto& { return r.model_options.fixed_inputs; }, "sr=16000")},
      {Group::model,
       Flag{"--carry", "INPUT=OUTPUT",
            "Keeps the two as one state from one inference to the next; repeatable", repeatable},
       bind_assignments(
           [](auto& r) -> auto& { return r.model_options.carried; }, "state=new_state")},
      {Group::model, Flag{"--signature", "NAME", "Chooses among a TFLite file's signatures"},
       bind_text([](auto& r) -> auto& { return r.model_options.signature; })},
      {Group::model,
       Flag{"--stop-at", "TENSOR", "Makes this the output, and leaves out what follows; repeatable",
            repeatable},
       bind_list([](auto& r) -> auto& { return r.model_options.stop_at; })},
      {Group::model,
       Flag{"--dtype", "TYPE", "As if converted to int4, int8, int16, float16 or float32"},
       bind_dtype()},
      {Group::model,
       Flag{"--sparsity", "N:M|PERCENT", "Prunes the weights for a what-if, such as 2:4 or 75%"},
       bind_value(
           [](auto& r) -> auto& { return r.model_options.sparsity; }, parse_pruning,
           [](const std::optional<Pruning>& pruning) { return pruning_text(*pruning); })},
      {Group::model,
       Flag{"--activation-sparsity", "PERCENT", "Takes this share of the activations to be zero"},
       bind_value(
           [](auto& r) -> auto& { return r.model_options.activation_sparsity; },
           parse_share_of_zeros,
           [](std::optional<double> zeros) { return share_of_zeros_text(*zeros); })},
      {Group::model, Flag{"--allow-custom-ops", "", "Prices unknown operators by their bytes"},
       bind_switch([](auto& r) -> auto& { return r.model_options.allow_custom_ops; })},
      {Group::model,
       Flag{"--custom", "TYPE", "Compiled firmware leaves these operators to a hook; repeatable",
            repeatable},
       bind_list([](auto& r) -> auto& { return r.model_options.custom_types; })},

      {Group::planner,
       Flag{"--planner", "NAME", join(names_of(planner::planners())) + " (default: the runtime's)"},
       bind_source(&study::BuiltInPlanner::name)},
      {Group::planner,
       Flag{"--objective", "NAME",
            "What fused plans for: latency (default), throughput, traffic, memory or energy"},
       bind_choice<planner::Objective>(
           [](auto& r) -> auto& { return r.planner_options.objective; }, planner::objective_names)},
      {Group::planner, Flag{"--max-recompute", "PERCENT", "Caps the extra MACs, such as 10%"},
       bind_value(
           [](auto& r) -> auto& { return r.planner_options.max_recompute; }, parse_percentage,
           percentage_text)},
      {Group::planner,
       Flag{"--stream-input", "", "The input arrives from outside and takes no pool space"},
       bind_switch([](auto& r) -> auto& { return r.planner_options.stream_input; })},
      {Group::planner,
       Flag{"--fast-io", "", "Inputs start in the fast pool, and outputs end there"},
       bind_switch([](auto& r) -> auto& { return r.planner_options.fast_io; })},
      {Group::planner, Flag{"--xip", "", "Reads weights only in place"},
       bind_switch([](auto& r) -> auto& { return r.planner_options.xip; })},
      {Group::planner,
       Flag{"-c,--compress", "lz4",
            "Stores weights compressed, and unpacks them into the fast pool"},
       bind_compression()},

      {Group::plan_source,
       Flag{"--planner-command",
            "COMMAND",
            "A planner of your own: a graph in, a schedule out",
            no_traits,
            "",
            {"--plan", "--planner", "--plan-for", "--schedule"}},
       bind_planner_command()},
      {Group::plan_source,
       Flag{"--planner-timeout", "TIME", "How long it may take (default: 60 s)", no_traits,
            "--planner-command"},
       bind_planner_timeout()},
      {Group::plan_source,
       Flag{"--plan-for",
            "KEY=VALUE",
            "Plans as if this key had this value; repeatable",
            repeatable,
            "",
            {"--plan", "--schedule"}},
       bind_list([](auto& r) -> auto& { return r.planned_for; })},
      {Group::plan_source,
       Flag{
           "--schedule", "FILE", "Takes a schedule instead of planning", no_traits, "", {"--plan"}},
       bind_source(&study::ScheduleFile::path)},
      {Group::saved_plan, Flag{"--plan", "FILE", "Takes a saved plan instead of planning"},
       bind_source(&study::PlanFile::path)},

      {Group::timing, Flag{"--exact", "", "Makes every bus burst a transaction; slower"},
       bind_switch([](auto& r) -> auto& { return r.exact; })},

      {Group::execution,
       Flag{"--verify", "", "Runs real bytes, and compares them with the untiled graph"},
       bind_verify()},
      {Group::execution,
       Flag{"--input", "NAME=FILE.npy", "An input's values, which are otherwise seeded; repeatable",
            repeatable, "--verify"},
       bind_inputs()},
      {Group::execution,
       Flag{"--save-outputs", "DIR", "Saves the outputs as 0.npy, 1.npy and so on", for_output,
            "--verify"},
       bind_saved_outputs()},
      {Group::execution,
       Flag{"--rounding", "litert|tflm", "Whose integer kernels to follow (default: the runtime's)",
            no_traits, "--verify"},
       bind_rounding()},
      {Group::execution,
       Flag{"--frames", "N", "Runs this many inferences, for the steady frame rate"},
       bind_count(
           [](auto& r) -> auto& { return r.frames; }, 1, 100'000)},
      {Group::execution,
       Flag{"--iss", "", "Compiles the plan, and runs that firmware on the simulated core"},
       bind_switch([](auto& r) -> auto& { return r.iss.is_wanted; })},
      {Group::execution,
       Flag{"--cc", "COMMAND", "Its compiler (default: $SPILLWAY_CC, or arm-none-eabi-gcc)",
            no_traits, "--iss"},
       bind_text([](auto& r) -> auto& { return r.iss.compiler; })},
      {Group::execution,
       Flag{"--max-instructions", "N", "Stops the firmware then (default: far more than it needs)",
            no_traits, "--iss"},
       bind_value(
           [](auto& r) -> auto& { return r.iss.max_instructions; },
           [](const std::string& text) { return parse_count(text, 1, int64_t{1} << 52); },
           [](std::optional<int64_t> count) { return std::to_string(*count); })},
      {Group::execution,
       Flag{"--rtl", "dma,psram,npu", "Runs these parts as verilated RTL", repeatable}, bind_rtl()},
      {Group::execution,
       Flag{"--waves", "FILE", "Saves the RTL's signals as FST", for_output, "--rtl"},
       bind_waves()},
      {Group::execution,
       Flag{"--waves-window", "FROM..TO", "The simulated time that they cover (default: 0..200us)",
            for_output, "--waves"},
       bind_waves_window()},

      {Group::imports,
       Flag{"--path", "online|offline",
            "Delegate partitions, or one compiled graph, where buffers are imported"},
       bind_choice<imports::DelegatePath>(
           [](auto& r) -> auto& { return r.imports.path; }, imports::path_names)},
      {Group::imports,
       Flag{"--state", "FILE", "A board's dump of the import pool; repeatable", repeatable},
       bind_list([](auto& r) -> auto& { return r.imports.state_files; })},
      {Group::imports, Flag{"--trials", "N", "Imports into this many seeded states of the pool"},
       bind_count(
           [](auto& r) -> auto& { return r.imports.trials; }, 1, 1'000'000)},
      {Group::imports, Flag{"--seed", "N", "Of the trials, and of --verify's inputs (default: 0)"},
       bind_seed()},
      {Group::imports,
       Flag{"--max-failure-rate", "PERCENT", "The share of trials that may fail (default: 0)"},
       bind_max_failure_rate()},
      {Group::imports,
       Flag{"--with", "MODEL", "A model that is loaded first, and stays; repeatable", repeatable},
       bind_list([](auto& r) -> auto& { return r.imports.other_models; })},
      {Group::imports,
       Flag{"--reloads", "N", "Tears down and loads each model again, in turn, this many times"},
       bind_count(
           [](auto& r) -> auto& { return r.imports.reloads; }, 0, 1000)},
  };
}

}  // namespace

const std::vector<Option>& table() {
  static const std::vector<Option> rows = [] {
    std::vector<Option> all = make_table();
    // No option of a planner means anything beside a plan or a schedule that is already made.
    for (Option& row : all) {
      if (row.group == Group::planner) {
        row.flag.excludes.insert(row.flag.excludes.end(), {"--plan", "--schedule"});
      }
    }
    return all;
  }();
  return rows;
}

const Option* find_option(const std::string& name) {
  const auto found = std::find_if(table().begin(), table().end(),
                                  [&name](const Option& row) { return row.flag.name() == name; });
  return found == table().end() ? nullptr : &*found;
}

Flags flags_in(Group group) {
  Flags flags;
  for (const Option& row : table()) {
    if (row.group == group) {
      flags.push_back(row.flag);
    }
  }
  return flags;
}

Flag flag_named(const std::string& name, const std::string& help) {
  const Option* row = find_option(name);
  ensure(row != nullptr, "a command lists a flag that the table of options lacks");
  Flag flag = row->flag;
  flag.help = help.empty() ? flag.help : help;
  return flag;
}

study::Request request_of(const FlagValues& given) {
  study::Request request{.model = given.last("MODEL").value_or("")};
  for (const Option& row : table()) {
    if (const Names& values = given.all(row.flag.name()); !values.empty()) {
      row.binding.set(row.flag.short_name(), values, request);
    }
  }
  return request.reading_through(given.files);
}

Names flags_of(const study::Request& request) {
  Names words;
  for (const Option& row : table()) {
    for (const std::string& value : row.binding.print(request)) {
      words.push_back(row.flag.short_name());
      if (!row.flag.is_switch()) {
        words.push_back(value);
      }
    }
  }
  return words;
}

}  // namespace spillway::options
