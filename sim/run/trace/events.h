// Writes Chrome's Trace Event format, which Perfetto opens.
#pragma once

#include <set>

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

class Trace {
 public:
  void name_process(const std::string& text) { name("process_name", 0, text); }
  void name_track(int track, const std::string& text) { name("thread_name", track, text); }
  void slice(int track, const std::string& text, const char* category, Duration start, Duration end,
             const Json& args);
  // Adds a command to the track of its engine, or of its DMA channel. Those tracks are numbered
  // from `first_track`, and `prefix` goes before the command's name.
  void command(const study::Result& result, CommandId id, const sim::CommandRecord& record,
               int first_track, const std::string& prefix, const Json& args);
  void counter(const std::string& text, Duration time, const char* unit, double value);

  [[nodiscard]] std::string text() const;

 private:
  void name(const char* what, int track, const std::string& text);

  Names events_;
  std::set<int> engine_tracks_;
};

}  // namespace spillway::run
