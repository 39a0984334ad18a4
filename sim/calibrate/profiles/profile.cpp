#include "sim/calibrate/profiles/profile.h"

#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <optional>
#include <tuple>
#include <utility>

#include "support/arithmetic.h"
#include "support/error.h"

namespace spillway::calibrate {
namespace {

constexpr std::string_view marker = "spillway-profile:";

// Terminals colour a line with sequences such as ESC [ 0 ; 32 m.
std::string without_colours(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with("\x1b[")) {
      for (at += 2; at < line.size() && std::isalpha(static_cast<unsigned char>(line[at])) == 0;) {
        ++at;
      }
    } else if (line[at] != '\0') {
      text += line[at];
    }
  }
  return text;
}

// Each record ends with a semicolon, so one that was cut short does not match.
class ProfileReader {
 public:
  void read(const std::string& record, int line) {
    std::array<char, 64> word{};
    std::array<char, 64> other{};
    double microseconds = 0;
    int number = 0;
    int end = 0;
    const char* const text = record.c_str();
    if (std::sscanf(text, " begin on %63[a-z], copies by %63[a-z]: %n", word.data(), other.data(),
                    &end) == 2 &&
        end > 0 && contains(record, ';')) {
      open_ = Profile{line, word.data(), std::string_view{other.data()} == "memcpy",
                      record.substr(end, record.rfind(';') - end)};
      layers_.clear();
      ++begun_;
    } else if (std::sscanf(text, " layer %9d %lf us %63[^;];%n", &number, &microseconds,
                           word.data(), &end) == 3 &&
               end > 0) {
      // A second line for one layer is of a later run, whose beginning was lost.
      if (!layers_.try_emplace(number, word.data(), microseconds / 1e6).second) {
        open_.reset();
      }
    } else if (std::sscanf(text, " total %lf us in %9d layers;%n", &microseconds, &number, &end) ==
                   2 &&
               end > 0 && open_) {
      close(microseconds / 1e6, number);
    }
  }

  [[nodiscard]] const std::vector<Profile>& runs() const { return runs_; }
  [[nodiscard]] int begun() const { return begun_; }

 private:
  // The layers add up to the total, which shows that no digit was lost or changed.
  void close(double seconds, int layers) {
    Profile run = *std::exchange(open_, std::nullopt);
    run.seconds = seconds;
    double sum = 0;
    for (const auto& [number, layer] : layers_) {
      run.seconds_by_type[layer.first] += layer.second;
      sum += layer.second;
    }
    const double slack = 0.002 * seconds + 1e-9 * layers;
    const bool is_whole = size_of(layers_) == layers;
    if (!is_whole) {
      run.seconds_by_type.clear();
    }
    if (std::isfinite(seconds) && seconds > 0 && sum <= seconds + slack &&
        (!is_whole || sum >= seconds - slack)) {
      runs_.push_back(std::move(run));
    }
  }

  std::optional<Profile> open_;
  std::map<int, std::pair<std::string, double>> layers_;
  std::vector<Profile> runs_;
  int begun_ = 0;
};

bool is_of_same_firmware(const Profile& first, const Profile& second) {
  return std::tie(first.request, first.timed_on, first.core_copies) ==
         std::tie(second.request, second.timed_on, second.core_copies);
}

Profile median_of(std::vector<Profile> runs, Names& warnings) {
  const auto lacks_layers = [](const Profile& run) { return run.seconds_by_type.empty(); };
  if (std::ranges::all_of(runs, lacks_layers)) {
    warnings.push_back(
        fmt::format("line {}: some layers' lines are lost, so only the total is used, unchecked",
                    runs.front().line));
  } else {
    std::erase_if(runs, lacks_layers);
  }
  std::ranges::stable_sort(runs, {}, &Profile::seconds);
  return runs[(runs.size() - 1) / 2];
}

}  // namespace

bool has_profiles(std::string_view log) {
  return log.find(marker) != std::string_view::npos;
}

std::vector<Profile> profiles_in(std::string_view log, Names& warnings) {
  ProfileReader reader;
  int number = 0;
  for (const std::string& raw : split(log, '\n')) {
    ++number;
    const std::string line = without_colours(raw);
    // A board that resets may start a record in the middle of another.
    for (std::size_t at = line.find(marker); at != std::string::npos;) {
      const std::size_t start = at + marker.size();
      at = line.find(marker, start);
      reader.read(line.substr(start, at - start), number);
    }
  }
  std::vector<Profile> left = reader.runs();
  if (left.empty()) {
    reject(
        "no profile in it is whole: each needs its line 'begin', and a line 'total' that its "
        "layers "
        "add up to");
  }
  if (const int damaged = reader.begun() - size_of(left); damaged > 0) {
    warnings.push_back(
        fmt::format("{} left out, as cut short or garbled",
                    damaged == 1 ? "1 run is" : fmt::format("{} runs are", damaged)));
  }
  std::vector<Profile> profiles;
  while (!left.empty()) {
    const auto is_same = [first = left.front()](const Profile& run) {
      return is_of_same_firmware(run, first);
    };
    std::vector<Profile> same;
    std::ranges::copy_if(left, std::back_inserter(same), is_same);
    std::erase_if(left, is_same);
    profiles.push_back(median_of(std::move(same), warnings));
  }
  return profiles;
}

}  // namespace spillway::calibrate
