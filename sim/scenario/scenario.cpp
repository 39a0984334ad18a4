#include "sim/scenario/scenario.h"

#include "sim/scenario/common_period.h"
#include "support/files/files.h"

namespace spillway::scenario {
namespace {

constexpr int scenario_version = 1;
constexpr int max_tasks = 64;

std::vector<YamlNode> layers_of(const std::string& path, const InputFiles& files) {
  return load_yaml_layers(path, {}, "scenario", scenario_version, files);
}

bool has_tasks(const std::string& path, const InputFiles& files) {
  if (!contains(Names{".yaml", ".yml"}, extension_of(path)) || !files.exists(path)) {
    return false;
  }
  try {
    return std::ranges::any_of(layers_of(path, files), [](const YamlNode& layer) {
      return index_named(layer.entries(), "tasks") >= 0;
    });
  } catch (const InputError&) {
    return false;  // The reader of workloads meets the same fault, and reports it.
  }
}

// These flags make or use the files of one plan, or run one plan in a special way.
void refuse_flags_of_one_model(const study::Request& request) {
  for (const char* flag :
       {"--plan", "--schedule", "--plan-for", "--frames", "--iss", "--rtl", "--input"}) {
    if (!options::find_option(flag)->binding.print(request).empty()) {
      reject("{} is for a single model, and {} is a scenario", flag, request.model);
    }
  }
}

bool is_for_a_task(const options::Option& option) {
  return option.group == options::Group::model || option.group == options::Group::planner;
}

Names task_keys() {
  Names keys{"model", "rate", "period", "offset", "after", "share", "deadline", "priority"};
  for (const options::Option& option : options::table()) {
    if (is_for_a_task(option)) {
      keys.push_back(key_of(option));
    }
  }
  return keys;
}

Names values_of(const YamlNode& node, const options::Flag& flag) {
  if (flag.is_switch()) {
    return node.flag() ? Names{"true"} : Names{};
  }
  return flag.is(options::repeatable) ? node.texts() : Names{node.text()};
}

std::string model_of(const YamlNode& model, const InputFiles& files) {
  // A built-in name has no extension, and a path from --set starts in the working folder.
  const bool is_as_typed = extension_of(model.text()).empty() || model.origin == "--set";
  std::string path = is_as_typed ? model.text() : beside(model.file(), model.text());
  if (has_tasks(path, files)) {
    model.complain(fmt::format("{} is a scenario, and a task needs a model", path));
  }
  return path;
}

study::Request request_of_task(const YamlNode& task, const study::Request& common) {
  study::Request request = common;
  request.model = model_of(task.at("model"), common.files());
  request.model_options = {};
  request.planner_options = {};
  for (const options::Option& option : options::table()) {
    if (!is_for_a_task(option)) {
      continue;
    }
    const YamlNode* own = task.find(key_of(option));
    const Names values =
        own != nullptr ? values_of(*own, option.flag) : option.binding.print(common);
    if (!values.empty()) {
      at_place(task.place(), [&] { option.binding.set(key_of(option), values, request); });
    }
  }
  if (request.planner_options.objective == planner::Objective::throughput) {
    task.complain(
        "the objective 'throughput' is for frames that run back to back; a task has a rate");
  }
  return request.reading_through(common.files());
}

Duration positive_time(const YamlNode& node) {
  const Duration time = node.parsed(parse_duration);
  if (time == Duration{}) {
    node.complain("must be more than zero");
  }
  return time;
}

sim::Release read_timer(const YamlNode& task) {
  const YamlNode* rate = task.find("rate");
  const YamlNode& given = rate != nullptr ? *rate : task.at("period");
  const double seconds =
      rate != nullptr ? 1 / rate->parsed(parse_rate) : given.parsed(parse_seconds);
  if (seconds < shortest_period_s || seconds > longest_period_s) {
    given.complain(fmt::format("the time between runs must be from {} to {}",
                               seconds_text(shortest_period_s), seconds_text(longest_period_s)));
  }
  if (const YamlNode* share = task.find("share")) {
    share->complain("it is a share of the runs of the task that 'after' names, and there is none");
  }
  sim::Release release{.period = rate != nullptr ? as_fraction(seconds)
                                                 : in_seconds(from_seconds(seconds))};
  if (const YamlNode* offset = task.find("offset")) {
    release.offset = offset->parsed(parse_duration);
    if (release.offset >= release.period.times(1)) {
      offset->complain(fmt::format("must be less than the period of {}", seconds_text(seconds)));
    }
  }
  return release;
}

// `depth` counts the followers that have led here.
sim::Release read_release(const std::vector<YamlNode>& tasks, const YamlNode& task, int depth = 0) {
  const Names ways{"rate", "period", "after"};
  if (std::ranges::count_if(ways, [&](const auto& key) { return task.find(key) != nullptr; }) !=
      1) {
    task.complain("needs exactly one of 'rate', 'period' and 'after', as in rate: 10 Hz");
  }
  const YamlNode* after = task.find("after");
  if (after == nullptr) {
    return read_timer(task);
  }
  const int leader = index_named(tasks, after->text());
  if (leader < 0) {
    after->complain(fmt::format("there is no task '{}'{}", after->text(),
                                suggestion(after->text(), names_of(tasks))));
  }
  if (depth > size_of(tasks)) {
    after->complain("the tasks start each other in a circle, so none would ever run");
  }
  if (const YamlNode* offset = task.find("offset")) {
    offset->complain("a task with 'after' starts when that task ends, and has no offset");
  }
  const YamlNode* given = task.find("share");
  const double share = given != nullptr ? given->parsed(parse_percentage) : 1;
  const sim::Fraction leaders_period = read_release(tasks, tasks[leader], depth + 1).period;
  if (given != nullptr && (share > 1 || leaders_period.value() / share > longest_period_s)) {
    given->complain(fmt::format("must be at most 100%, and start the task at least every {}",
                                seconds_text(longest_period_s)));
  }
  return at_place(task.place(), [&] {
    const sim::Fraction exact = as_fraction(share);
    return sim::Release{
        .period = quotient(leaders_period, exact), .leader = leader, .share = exact};
  });
}

std::vector<Task> read_tasks(const YamlNode& document, const study::Request& common) {
  const std::vector<YamlNode> nodes = document.section("tasks");
  if (nodes.empty() || size_of(nodes) > max_tasks) {
    document.complain(
        fmt::format("'tasks' needs from 1 to {} tasks, such as wake: {{model: "
                    "mlperf-kws, rate: 10 Hz}}",
                    max_tasks));
  }
  for (const YamlNode& node : nodes) {
    if (node.name.empty() || node.name != printable(node.name) || contains(node.name, '.')) {
      node.complain("a task's name must be plain text with no dot, since it is a part of keys");
    }
    node.allow_only(task_keys());
  }
  std::vector<Task> tasks(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const YamlNode& node = nodes[i];
    Task& task = tasks[i];
    task.name = node.name;
    task.place = node.place();
    task.request = request_of_task(node, common);
    task.release = read_release(nodes, node);
    task.has_rate = node.find("rate") != nullptr;
    const YamlNode* deadline = node.find("deadline");
    task.deadline = deadline != nullptr ? positive_time(*deadline) : task.release.period.times(1);
    const YamlNode* priority = node.find("priority");
    task.priority = priority != nullptr ? static_cast<int>(priority->integer(-1000, 1000)) : 0;
  }
  return tasks;
}

Battery read_battery(const YamlNode& node) {
  Battery battery;
  if (node.is_map()) {
    node.allow_only({"capacity", "voltage", "usable"});
    battery.volts = node.at("voltage").parsed(parse_volts);
    const YamlNode* usable = node.find("usable");
    const double share = usable != nullptr ? usable->parsed(parse_percentage) : 1;
    if (share > 1) {
      usable->complain("must be at most 100%");
    }
    battery.joules = node.at("capacity").parsed(parse_coulombs) * *battery.volts * share;
  } else if (to_lower(trim(node.text())).ends_with("ah")) {
    node.complain("a charge needs its voltage, as in {capacity: 225 mAh, voltage: 3 V}");
  } else {
    battery.joules = node.parsed(parse_joules);
  }
  if (battery.joules == 0) {
    node.complain("it must hold some energy");
  }
  return battery;
}

// Merges the files, and then those settings of the request that are the scenario's.
YamlNode document_of(const study::Request& request, Scenario& scenario) {
  YamlNode document;
  for (const YamlNode& layer : layers_of(request.model, request.files())) {
    layer.refuse_blanks();
    document.merge(layer);
  }
  scenario.common.platform_options.settings.clear();
  for (const std::string& setting : request.platform_options.settings) {
    const YamlNode layer = parse_assignment(setting, "--set");
    if (contains(scenario_keys(), layer.entries().front().name)) {
      document.merge(layer);
      scenario.settings.push_back(setting);
    } else {
      scenario.common.platform_options.settings.push_back(setting);
    }
  }
  document.allow_only(scenario_keys());
  return document;
}

}  // namespace

const Names& scenario_keys() {
  static const Names keys{"tasks", "battery", "other_power", "preemption", "duration"};
  return keys;
}

std::string key_of(const options::Option& option) {
  return replace_all(option.flag.name().substr(2), "-", "_");
}

bool is_scenario(const study::Request& request) {
  return has_tasks(request.model, request.files());
}

Scenario read_scenario(const study::Request& request) {
  refuse_flags_of_one_model(request);
  Scenario scenario;
  scenario.path = request.model;
  scenario.common = request;
  const YamlNode document = document_of(request, scenario);
  scenario.tasks = read_tasks(document, scenario.common);
  if (const YamlNode* node = document.find("preemption")) {
    scenario.preemption = static_cast<Preemption>(node->choice(preemption_names));
    scenario.preemption_place = node->place();
  }
  if (const YamlNode* node = document.find("duration")) {
    scenario.duration = positive_time(*node);
    if (to_seconds(*scenario.duration) < shortest_period_s ||
        to_seconds(*scenario.duration) > longest_period_s) {
      node->complain(fmt::format("must be from {} to {}", seconds_text(shortest_period_s),
                                 seconds_text(longest_period_s)));
    }
  }
  if (const YamlNode* node = document.find("battery")) {
    scenario.battery = read_battery(*node);
  }
  if (const YamlNode* node = document.find("other_power")) {
    scenario.other_watts = node->parsed(parse_watts);
  }
  return scenario;
}

}  // namespace spillway::scenario
