// A value can be refused because of the values that it is combined with, so one bad point proves
// nothing. The check visits the points in a scattered order, and does the quick part of a point's
// work whenever the point has a value that no accepted point has had yet. A value that is refused
// every time is an error in the file.
#include "sim/sweep/space/preflight.h"

#include <numeric>

#include "models/spec/silicon/silicon.h"
#include "sim/scenario/scenario.h"
#include "sim/study/request_files.h"
#include "workloads/readers/load.h"

namespace spillway::sweep {
namespace {

void note_named_files(const study::Request& request) {
  for (const std::string& file : study::plain_files_of(request)) {
    if (!request.files().exists(file)) {
      reject("{}: there is no such file", file);
    }
    request.files().note(file);
  }
  if (const auto* command = std::get_if<planner::PlannerCommand>(&request.plan_source)) {
    static_cast<void>(planner::words_to_run(*command, request.files()));
  }
}

// Does the quick part of a point's work: it loads the platform and looks for the files. A model
// that exists but cannot be read is let through, so that its points get rows with the error.
class PointChecker {
 public:
  explicit PointChecker(InputFiles files) : files_{std::move(files)} {}

  void check(const PointFlags& flags) {
    const study::Request request = request_of(flags).reading_through(files_);
    if (!scenario::is_scenario(request)) {
      check_model(request);
      return;
    }
    for (const scenario::Task& task : scenario::read_scenario(request).tasks) {
      found_.tasks.insert(task.name);
      check_model(task.request);
    }
  }

  [[nodiscard]] const Preflight& found() const { return found_; }

 private:
  void check_model(const study::Request& request) {
    if (!request.chosen_planner().empty()) {
      static_cast<void>(planner::planner_named(request.chosen_planner()));
    }
    note_named_files(request);
    if (!models_.contains(request.model)) {
      study::guard_model(request.model, request.model_options);
    }
    note_model(request.model);
    std::for_each(request.imports.other_models.begin(), request.imports.other_models.end(),
                  [this](const std::string& model) { note_model(model); });
    try {
      const Platform platform = study::platform_for(study::Model{}, request);
      study::import_spec_for(request, platform);
      if (!request.planned_for.empty()) {
        at_place("plan-for", [&] {
          return study::platform_for({}, request.platform, study::options_to_plan_for(request));
        });
      }
      for (const MemorySpec& memory : platform.memories) {
        found_.memories.insert(memory.name);
      }
      for (const auto& [name, fingerprint] : platform.fingerprints) {
        found_.parts.insert(name);
      }
      for (const SiliconPart& part : platform.silicon->parts) {
        found_.parts.insert(part.name);
        for (const SiliconBlock& block : part.blocks) {
          found_.blocks.emplace(part.name, block.name);
        }
      }
    } catch (const TooSmall&) {
      return;
    }
  }

  void note_model(const std::string& model) {
    try {
      if (!models_.contains(model)) {
        static_cast<void>(readers::load_model(model, {.files = files_}));
      }
    } catch (const InputError&) {
      if (!files_.exists(model)) {
        throw;
      }
    }
    models_.insert(model);
  }

  InputFiles files_;
  std::set<std::string> models_;
  Preflight found_;
};

// Returns a stride that visits every point once. It is near the golden section of their number, so
// that most axes change from one visit to the next.
int64_t scattering_stride(int64_t points) {
  auto stride = static_cast<int64_t>(0.618 * static_cast<double>(points)) + 1;
  while (std::gcd(stride, points) != 1) {
    ++stride;
  }
  return stride;
}

// Protects the files that an axis names from being overwritten, if it is too long for each value to
// be tried.
void guard_files_among(const Axis& axis, const InputFiles& files) {
  for (const Axis::Value& value : axis.values) {
    for (const std::string& label : value.labels) {
      if (files.exists(label)) {
        files.protect(label);
      }
    }
  }
}

struct ValueStatus {
  bool is_accepted = false;
  int refusals = 0;
  std::string cause;
};

}  // namespace

Preflight check_before_running(const Space& space, const InputFiles& files) {
  // Both limits are chosen by hand. Larger ones would find more mistakes, but delay the start.
  constexpr int max_tries = 100;
  constexpr int max_values_tried = 1000;
  const InputFiles logged = files.with_new_log();
  for (const Axis& axis : space.axes()) {
    if (size_of(axis.values) > max_values_tried) {
      guard_files_among(axis, files);
    }
  }
  PointChecker checker{logged};
  std::vector<std::map<int, ValueStatus>> statuses(space.axes().size());
  const int64_t stride = scattering_stride(space.size());
  for (int64_t visit = 0; visit < space.size(); ++visit) {
    const auto point = static_cast<int>(visit * stride % space.size());
    std::vector<ValueStatus*> open;
    const std::vector<int> choices = space.choices_of(point);
    for (std::size_t axis = 0; axis < choices.size(); ++axis) {
      if (size_of(statuses[axis]) < max_values_tried || statuses[axis].contains(choices[axis])) {
        open.push_back(&statuses[axis][choices[axis]]);
      }
    }
    std::erase_if(open, [](const ValueStatus* status) {
      return status->is_accepted || status->refusals >= max_tries;
    });
    if (open.empty()) {
      continue;
    }
    std::string cause;
    try {
      checker.check(space.flags_of(point));
    } catch (const InputError& error) {
      cause = error.what();
    }
    for (ValueStatus* status : open) {
      *status = {cause.empty(), status->refusals + 1, cause};
    }
    if (!cause.empty() && visit == max_tries &&
        std::none_of(statuses[0].begin(), statuses[0].end(),
                     [](const auto& entry) { return entry.second.is_accepted; })) {
      break;
    }
  }

  // Among the values that were always refused, the error blames one that the cause mentions.
  std::multimap<int, std::string, std::greater<>> suspects;
  for (std::size_t axis = 0; axis < statuses.size(); ++axis) {
    for (const auto& [choice, status] : statuses[axis]) {
      const Axis::Value& value = space.axes()[axis].values[choice];
      const auto is_named = [&cause = status.cause](const Names& texts) {
        return std::any_of(texts.begin(), texts.end(), [&](const std::string& text) {
          return cause.find(text) != std::string::npos;
        });
      };
      const int evidence = (axis >= 2 && is_named(space.axes()[axis].keys) ? 2 : 0) +
                           (is_named(value.labels) ? 1 : 0);
      if (!status.is_accepted) {
        suspects.emplace(evidence, fmt::format("{}: {}", evidence > 0 ? value.place : space.file(),
                                               replace_all(status.cause, "--set: ", "")));
      }
    }
  }
  if (!suspects.empty()) {
    throw InputError{suspects.begin()->second};
  }
  Preflight preflight = checker.found();
  preflight.files = *logged.log;
  return preflight;
}

}  // namespace spillway::sweep
