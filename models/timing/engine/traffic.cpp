#include "models/timing/engine/traffic.h"

namespace spillway::inline hw {
namespace {

Duration period_of_rate(const std::string& text) {
  const double hertz = parse_rate(text);
  if (hertz <= 0) {
    reject("'{}' is not a rate such as 30 Hz", text);
  }
  return from_seconds(1 / hertz);
}

}  // namespace

TrafficSpec read_traffic(const Keys& keys) {
  keys.allow({"memory", "direction", "frame", "buffers", "lines", "rate", "period", "active",
              "deadline", "phase"});
  const YamlNode& node = keys.node();
  if (keys.has("rate") == keys.has("period")) {
    node.complain("needs either a 'rate', such as 30 Hz, or a 'period'");
  }
  TrafficSpec traffic{
      .name = node.name,
      .clock = keys.clock(),
      .port = read_port(keys),
      .direction = static_cast<Direction>(node.at("direction").choice({"read", "write"})),
      .frame = keys.size("frame"),
      .buffers = keys.count("buffers"),
      .lines = keys.count("lines"),
      .period = keys.has("rate") ? node.at("rate").parsed(period_of_rate)
                                 : node.at("period").parsed(parse_duration),
      .phase = keys.optional_time("phase")};
  const double share = node.at("active").parsed(parse_percentage);
  if (share <= 0 || share > 1) {
    node.at("active").complain("must be above 0% and at most 100%");
  }
  traffic.active = from_seconds(to_seconds(traffic.period) * share);
  const Duration spacing = traffic.active / traffic.lines;
  if (spacing < from_seconds(100e-9) || traffic.frame.count < traffic.lines) {
    node.complain("its lines must be at least a byte long, and 100 ns apart");
  }
  traffic.deadline = keys.has("deadline") ? node.at("deadline").parsed(parse_duration) : spacing;
  if (traffic.deadline == Duration{}) {
    node.at("deadline").complain("must be more than zero");
  }
  return traffic;
}

}  // namespace spillway::inline hw
