#include "rtl/host/registers/interface.h"

#include <functional>
#include <limits>

#include "support/arithmetic.h"

namespace spillway::rtl {
namespace {

const Names step_keys{"write", "read", "poll", "wait", "delay"};
constexpr int most_loops = 11;  // A platform's DMA engine has at most 12 dimensions.

// The innermost loop has `count`, the next has `count2`, and so on.
std::string of_loop(const std::string& name, int level) {
  return level == 0 ? name : name + std::to_string(level + 1);
}

Names names_in_a_transfer() {
  Descriptor deepest;
  deepest.loops.resize(most_loops);
  Names names{"channel"};
  for (const auto& [name, value] : variables_of(deepest)) {
    names.push_back(name);
  }
  return names;
}

PortNames read_ports(const YamlNode& ports) {
  ports.allow_only({"clock", "reset", "reset_n", "control", "memory", "rename", "tie"});
  const auto listed = [&ports](std::string_view key) {
    return ports.find(key) != nullptr ? ports.at(key).texts() : Names{};
  };
  PortNames names;
  names.clocks = listed("clock");
  names.high_resets = listed("reset");
  names.low_resets = listed("reset_n");
  if (names.clocks.empty() || (names.high_resets.empty() && names.low_resets.empty())) {
    ports.complain("name the 'clock', and the 'reset' or, if it is active low, the 'reset_n'");
  }
  names.control = ports.at("control").text();
  names.memory = ports.at("memory").text();
  names.renamed = ports.section("rename");
  names.tied = ports.section("tie");
  return names;
}

Formula address_of(const YamlNode& named, const YamlNode& rtl) {
  const std::vector<YamlNode> registers = rtl.section("registers");
  const std::string& text = named.text();
  if (const int index = index_named(registers, text); index >= 0) {
    return {registers[index], {"channel"}};
  }
  if (text.find_first_of("0123456789") != 0 && !contains(text, '*')) {
    named.complain(
        fmt::format("'registers' has no '{}'{}", text, suggestion(text, names_of(registers))));
  }
  return {named, {"channel"}};
}

Step::Kind kind_of_step(const YamlNode& node) {
  node.allow_only({"write", "read", "poll", "wait", "delay", "value", "until", "fails_if"});
  const auto is_given = [&node](const std::string& key) { return node.find(key) != nullptr; };
  if (std::count_if(step_keys.begin(), step_keys.end(), is_given) != 1) {
    node.complain("a step has exactly one of the keys " + join(step_keys));
  }
  return static_cast<Step::Kind>(std::find_if(step_keys.begin(), step_keys.end(), is_given) -
                                 step_keys.begin());
}

Step read_step(const YamlNode& node, const YamlNode& rtl, Names known) {
  static const std::vector<Names> keys_by_kind{{"write", "value"},
                                               {"read", "fails_if"},
                                               {"poll", "until", "fails_if"},
                                               {"wait", "until", "fails_if"},
                                               {"delay"}};
  Step step;
  step.kind = kind_of_step(node);
  const Names& keys = keys_by_kind[static_cast<std::size_t>(step.kind)];
  node.allow_only(keys);
  const YamlNode& target = node.at(keys.front());
  step.target = target.text();
  step.place = target.origin;
  known.emplace_back("data");
  if (step.kind == Step::Kind::delay) {
    step.value.emplace(target, known);
  } else if (step.kind != Step::Kind::wait) {
    step.address = address_of(target, rtl);
  }
  if (step.kind == Step::Kind::write) {
    step.value.emplace(node.at("value"), known);
  }
  if (step.kind == Step::Kind::poll || node.find("until") != nullptr) {
    step.until.emplace(node.at("until"), known);
  }
  if (node.find("fails_if") != nullptr) {
    step.fails_if.emplace(node.at("fails_if"), known);
  }
  return step;
}

Sequence read_sequence(const YamlNode* steps, const YamlNode& rtl, const Names& known) {
  Sequence sequence;
  if (steps != nullptr) {
    for (const YamlNode& step : steps->items()) {
      sequence.push_back(read_step(step, rtl, known));
    }
  }
  return sequence;
}

// Returns the names on which it depends what is written, and where.
std::set<std::string> names_written_in(const Sequence& sequence) {
  std::set<std::string> names;
  for (const Step& step : sequence) {
    if (step.kind == Step::Kind::write) {
      names.insert(step.address->names().begin(), step.address->names().end());
      names.insert(step.value->names().begin(), step.value->names().end());
    }
  }
  return names;
}

// The block has the loops whose counts its registers are given.
std::vector<DescriptorLimits::Loop> loops_among(const std::set<std::string>& written,
                                                const YamlNode& transfer) {
  std::vector<DescriptorLimits::Loop> loops;
  for (int level = 0; level < most_loops; ++level) {
    const DescriptorLimits::Loop loop{written.contains(of_loop("source_stride", level)),
                                      written.contains(of_loop("destination_stride", level))};
    const bool has_count = written.contains(of_loop("count", level));
    if (has_count && level == size_of(loops)) {
      loops.push_back(loop);
    } else if (has_count || loop.has_source_stride || loop.has_destination_stride) {
      transfer.complain(
          fmt::format("no step writes '{}', though one writes a stride or a count "
                      "that needs it",
                      of_loop("count", size_of(loops))));
    }
  }
  return loops;
}

DescriptorLimits read_limits(const YamlNode* node) {
  constexpr int64_t largest = std::numeric_limits<std::int32_t>::max();
  DescriptorLimits limits{.bytes = largest, .count = largest, .stride = largest};
  if (node == nullptr) {
    return limits;
  }
  node->allow_only({"bytes", "count", "stride", "boundary", "alignment"});
  const auto read = [node](std::string_view key, int64_t& limit) {
    if (const YamlNode* given = node->find(key)) {
      limit = key == "count" ? given->parsed(parse_integer) : given->parsed(parse_size).count;
      if (limit < 1) {
        given->complain("must be at least 1");
      }
    }
  };
  read("bytes", limits.bytes);
  read("count", limits.count);
  read("stride", limits.stride);
  read("boundary", limits.boundary);
  read("alignment", limits.alignment);
  if (limits.bytes < limits.alignment || limits.boundary % limits.alignment != 0) {
    node->complain("'bytes' must be at least 'alignment', and 'boundary' a multiple of it");
  }
  return limits;
}

}  // namespace

std::string Step::description() const {
  return fmt::format("'{}: {}' ({})", step_keys[static_cast<std::size_t>(kind)], target, place);
}

RegisterInterface read_register_interface(const YamlNode& rtl) {
  const YamlNode& sequences = rtl.at("sequence");
  sequences.allow_only({"once", "transfer", "finish"});
  const YamlNode& transfer = sequences.at("transfer");
  RegisterInterface interface;
  interface.ports = read_ports(rtl.at("ports"));
  interface.limits = read_limits(rtl.find("limits"));
  if (const YamlNode* cycles = rtl.find("access_cycles")) {
    interface.access_cycles = cycles->integer(0, 10'000);
  }
  interface.once = read_sequence(sequences.find("once"), rtl, {"channel"});
  interface.transfer = read_sequence(&transfer, rtl, names_in_a_transfer());
  interface.finish = read_sequence(sequences.find("finish"), rtl, {"channel"});

  const std::set<std::string> written = names_written_in(interface.transfer);
  for (const char* name : {"source", "destination", "bytes"}) {
    if (!written.contains(name)) {
      transfer.complain(fmt::format("no step writes '{}' to a register", name));
    }
  }
  const auto has_wait = [](const Sequence& sequence) {
    return std::any_of(sequence.begin(), sequence.end(), std::mem_fn(&Step::awaits));
  };
  if (!has_wait(interface.transfer) && !has_wait(interface.finish)) {
    transfer.complain("nothing waits for the block to finish; add a 'poll' or a 'wait'");
  }
  interface.limits.loops = loops_among(written, transfer);
  interface.has_channels = written.contains("channel");
  return interface;
}

Variables variables_of(const Descriptor& descriptor) {
  Variables variables{{"source", descriptor.source},
                      {"destination", descriptor.destination},
                      {"bytes", descriptor.bytes}};
  for (int level = 0; level < size_of(descriptor.loops); ++level) {
    const Descriptor::Loop& loop = descriptor.loops[level];
    variables[of_loop("count", level)] = loop.count;
    variables[of_loop("source_stride", level)] = loop.source_stride;
    variables[of_loop("destination_stride", level)] = loop.destination_stride;
  }
  return variables;
}

}  // namespace spillway::rtl
