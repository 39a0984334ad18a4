#include "sim/run/trace/events.h"

#include "sim/study/firmware/firmware_run.h"

namespace spillway::run {
namespace {

constexpr int process = 1;
constexpr int max_channels = 64;  // Each engine has this many numbers for its channels' tracks.

// Viewers round to nanoseconds; doing it here keeps neighbouring slices from overlapping there.
int64_t nanoseconds(Duration time) {
  return time.count / 1000;
}

}  // namespace

void Trace::name(const char* what, int track, const std::string& text) {
  events_.push_back(Json{
      {"ph", "M"}, {"name", what}, {"pid", process}, {"tid", track}, {"args", {{"name", text}}}}
                        .dump());
}

void Trace::slice(int track, const std::string& text, const char* category, Duration start,
                  Duration end, const Json& args) {
  events_.push_back(Json{
      {"ph", "X"},
      {"name", text},
      {"cat", category},
      {"pid", process},
      {"tid", track},
      {"ts", static_cast<double>(nanoseconds(start)) / 1000},
      {"dur", static_cast<double>(nanoseconds(end) - nanoseconds(start)) / 1000},
      {"args", args}}.dump());
}

void Trace::command(const study::Result& result, CommandId id, const sim::CommandRecord& record,
                    int first_track, const std::string& prefix, const Json& args) {
  const Plan& plan = result.plan();
  const Command& command = plan.commands[id];
  const int index = study::engine_that_ran(result, id);
  const EngineSpec& engine = result.platform.engines[index];
  const int track = first_track + index * max_channels + record.channel;
  if (engine_tracks_.insert(track).second) {
    name_track(track, engine.dma() != nullptr
                          ? fmt::format("{} channel {}", engine.name, record.channel)
                          : engine.name);
  }
  const bool is_copy = command.is_transfer();
  const bool is_load = is_copy && plan.buffers[command.writes.front()].pool == PoolKind::fast;
  const std::string label = is_copy ? fmt::format("{} {}", is_load ? "load" : "store",
                                                  result.graph.tensors[command.tensor].name)
                                    : result.graph.operators[command.op].name;
  slice(track, prefix + label, is_copy ? "copy" : "compute", record.start, record.end, args);
}

void Trace::counter(const std::string& text, Duration time, const char* unit, double value) {
  events_.push_back(Json{
      {"ph", "C"},
      {"name", text},
      {"pid", process},
      {"ts", static_cast<double>(nanoseconds(time)) / 1000},
      {"args",
       {{unit, value}}}}.dump());
}

std::string Trace::text() const {
  return fmt::format("{{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n{}\n]}}\n",
                     join(events_, ",\n"));
}

}  // namespace spillway::run
