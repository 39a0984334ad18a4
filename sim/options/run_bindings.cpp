// The bindings of the flags that say how a model is planned and run.
#include "sim/options/bindings.h"
#include "support/processes/process.h"

namespace spillway::options {
namespace {

constexpr Duration default_planner_timeout{int64_t{60} * 1'000'000'000'000};
constexpr Duration default_waves_end{200'000'000};

}  // namespace

using study::Request;

Binding bind_compression() {
  return {
      [](const std::string& /*flag*/, const Names& values, Request& request) {
        planner::PlannerOptions& options = request.planner_options;
        options.compress = choose(values.back(), {"none", "lz4"}, "compression") == 1;
        if (options.compress && options.xip) {
          reject("--xip and -c lz4 exclude each other: compressed weights cannot be read in place");
        }
      },
      [](const Request& request) { return only_if(request.planner_options.compress, "lz4"); }};
}

Binding bind_planner_command() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            request.plan_source = planner::PlannerCommand{
                at_place(flag, [&] { return split_command(values.back()); }),
                default_planner_timeout};
          },
          [](const Request& request) {
            const auto* command = std::get_if<planner::PlannerCommand>(&request.plan_source);
            return command != nullptr ? Names{command_line(command->words)} : Names{};
          }};
}

Binding bind_planner_timeout() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            std::get<planner::PlannerCommand>(request.plan_source).limit =
                at_place(flag, [&] { return parse_time_limit(values.back()); });
          },
          [](const Request& request) {
            const auto* command = std::get_if<planner::PlannerCommand>(&request.plan_source);
            return command != nullptr && command->limit != default_planner_timeout
                       ? Names{fmt::format("{}", to_seconds(command->limit))}
                       : Names{};
          }};
}

Binding bind_verify() {
  return {[](const std::string& /*flag*/, const Names& /*values*/, Request& request) {
            request.verify.emplace(study::VerifyOptions{});
          },
          [](const Request& request) { return only_if(request.verify.has_value(), "true"); }};
}

Binding bind_inputs() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            for (const std::string& text : values) {
              const std::size_t sign = text.find('=');
              const std::string name = sign == std::string::npos ? "" : text.substr(0, sign);
              const std::string path = text.substr(sign + 1);
              if (path.empty()) {
                reject("{}: '{}' is not a name and a file such as input=image.npy", flag, text);
              }
              request.verify.value().inputs.push_back({name, path});
            }
          },
          [](const Request& request) {
            const study::VerifyOptions verify = request.verify.value_or(study::VerifyOptions{});
            Names texts;
            for (const auto& [name, path] : verify.inputs) {
              texts.push_back(fmt::format("{}={}", name, path));
            }
            return texts;
          }};
}

Binding bind_saved_outputs() {
  return {[](const std::string& /*flag*/, const Names& values, Request& request) {
            request.verify.value().output_folder = values.back();
          },
          [](const Request& request) {
            const std::string folder = request.verify ? request.verify->output_folder : "";
            return only_if(!folder.empty(), folder);
          }};
}

Binding bind_rounding() {
  static const Names names{"litert", "tflm"};
  return {[](const std::string& flag, const Names& values, Request& request) {
            request.verify.value().rounding =
                static_cast<study::Rounding>(choose(values.back(), names, flag));
          },
          [](const Request& request) {
            return request.verify && request.verify->rounding
                       ? Names{names[static_cast<std::size_t>(*request.verify->rounding)]}
                       : Names{};
          }};
}

Binding bind_rtl() {
  using Kinds = std::vector<rtl::BlockKind>;
  const auto read = [](const std::string& flag, const Names& values) {
    Kinds kinds;
    for (const std::string& name : split(join(values, ","), ',')) {
      const auto kind =
          static_cast<rtl::BlockKind>(choose(name, rtl::block_names, flag + " block"));
      if (!contains(kinds, kind)) {
        kinds.push_back(kind);
      }
    }
    return kinds;
  };
  const auto write = [](const Kinds& kinds) {
    Names names;
    for (const rtl::BlockKind kind : kinds) {
      names.push_back(rtl::block_names[static_cast<std::size_t>(kind)]);
    }
    return join(names, ",");
  };
  return bind_field(
      [](auto& request) -> auto& { return request.rtl.kinds; }, read, write);
}

Binding bind_waves() {
  return {[](const std::string& /*flag*/, const Names& values, Request& request) {
            request.rtl.waves = rtl::Waves{values.back(), Duration{}, default_waves_end};
          },
          [](const Request& request) {
            return request.rtl.waves ? Names{request.rtl.waves->path} : Names{};
          }};
}

Binding bind_waves_window() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            const std::string& window = values.back();
            const std::size_t dots = window.find("..");
            if (dots == std::string::npos) {
              reject("{}: '{}' is not two times, such as 1ms..1.2ms", flag, window);
            }
            rtl::Waves& waves = request.rtl.waves.value();
            waves.from = at_place(flag, [&] { return parse_duration(window.substr(0, dots)); });
            waves.to = at_place(flag, [&] { return parse_duration(window.substr(dots + 2)); });
            // The limit is chosen by hand, to keep the file of waves small enough to open.
            const Duration longest = from_seconds(5e-3);
            if (waves.to <= waves.from || waves.to - waves.from > longest) {
              reject("{}: '{}' must end after it starts, and within {} of that", flag, window,
                     to_string(longest));
            }
          },
          [](const Request& request) {
            const std::optional<rtl::Waves>& waves = request.rtl.waves;
            return waves && (waves->from != Duration{} || waves->to != default_waves_end)
                       ? Names{fmt::format("{}ps..{}ps", waves->from.count, waves->to.count)}
                       : Names{};
          }};
}

// The seed and the rate are printed with any trials, so that the printed flags state them in full.
Binding bind_seed() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            if (!request.verify && request.imports.trials == 0) {
              reject("{} needs --verify or --trials", flag);
            }
            request.imports.seed =
                at_place(flag, [&] { return parse_count(values.back(), 0, int64_t{1} << 52); });
            if (request.verify) {
              request.verify->seed = request.imports.seed;
            }
          },
          [](const Request& request) {
            return only_if(request.verify || request.imports.trials > 0,
                           std::to_string(request.imports.seed));
          }};
}

Binding bind_max_failure_rate() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            const std::string& text = values.back();
            request.imports.max_failure_rate = at_place(flag, [&] {
              return trim(text).ends_with('%') ? parse_percentage(text) : parse_number(text);
            });
            if (request.imports.max_failure_rate > 1) {
              reject("{}: '{}' is more than 100%", flag, text);
            }
          },
          [](const Request& request) {
            return only_if(request.imports.trials > 0,
                           percentage_text(request.imports.max_failure_rate));
          }};
}

}  // namespace spillway::options
