// The design space of a sweep or a suite: a grid with an axis for the workloads, one for the
// platforms, and one for each key that is varied. A point is a cell of the grid that is neither
// excluded nor left out of a sample. In a search, it is a cell that the search has chosen.
#pragma once

#include <map>
#include <optional>

#include "sim/sweep/space/point_flags.h"
#include "sim/sweep/space/values.h"

namespace spillway::sweep {

// An axis has one key, or several that move together.
struct Axis {
  struct Value {
    Names labels;  // There is one for each key.
    PointFlags flags;
    std::string place;
  };

  Names keys;
  Names titles;  // These are the keys as the file spells them.
  std::vector<Value> values;
};

// The points have a fixed order, in which the last axis moves fastest.
class Space {
 public:
  static constexpr int max_points = 1'000'000;
  static inline const Names file_keys{"workloads", "platforms", "set", "vary", "exclude", "sample"};

  // A space that is searched may be of any size, and ignores the file's `sample`. Until it is given
  // its cells, its points are a sample on which the file can be checked.
  explicit Space(const YamlNode& document, bool is_searched = false);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] int size() const { return size_of(cells_); }
  [[nodiscard]] int64_t whole_grid() const { return whole_grid_; }
  [[nodiscard]] bool is_searched() const { return is_searched_; }
  // The first two axes are the workloads and the platforms.
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] Names keys() const;  // Returns the varied keys, as the file spells them.
  // Returns no values for a key that is not varied.
  [[nodiscard]] Names values_of(const std::string& key) const;
  [[nodiscard]] bool sets(const std::string& key) const { return places_.contains(key); }
  void add_to_every_point(const PointFlags& flags);

  // The cells of the whole grid are numbered from 0, with the last axis moving fastest.
  [[nodiscard]] bool is_excluded(int64_t cell) const;
  // Makes these cells the points, in this order.
  void take_cells(std::vector<int64_t> cells) { cells_ = std::move(cells); }

  // Returns the point's position along each axis.
  [[nodiscard]] std::vector<int> choices_of(int point) const { return choices_in(cells_[point]); }
  [[nodiscard]] Names labels_of(int point) const;
  [[nodiscard]] PointFlags flags_of(int point) const;
  // Takes a KEY=VALUE from the flags of every point that has this platform.
  void leave_out(int platform, const std::string& setting) {
    left_out_[platform].push_back(setting);
  }
  [[nodiscard]] Names words_of(int point) const { return sweep::words_of(flags_of(point)); }
  // Returns a name such as "mobilenetv2 on generic, planner=staged".
  [[nodiscard]] std::string name_of(int point) const;

 private:
  // An exclusion lists the axes that it names, each with a mask of the values that it matches.
  using Exclusion = std::vector<std::pair<int, std::vector<bool>>>;

  // These two reject a key that is set or varied twice.
  void claim(const std::string& key, const YamlNode& node);
  void claim_inner_keys(const std::string& owner, const std::string& key, const YamlNode& value);
  void add_axis(const YamlNode& node, const std::string& prefix);
  [[nodiscard]] Exclusion read_exclusion(const YamlNode& node) const;
  [[nodiscard]] std::vector<int> choices_in(int64_t cell) const;
  void choose_cells(const YamlNode& document);
  void draw_cells(int64_t wanted, std::optional<int64_t> seed, const YamlNode& document);

  std::string file_;
  bool is_searched_;
  std::vector<Axis> axes_;
  PointFlags fixed_flags_;
  // This maps each key that is set or varied to its place in the file.
  std::map<std::string, std::string> places_;
  // This maps each leaf key, even one inside a value, to the file's key that sets it.
  std::map<std::string, std::string> owners_;
  std::vector<Exclusion> exclusions_;
  std::map<int, Names> left_out_;  // By platform.
  int64_t whole_grid_ = 1;
  std::vector<int64_t> cells_;  // Each point is one of these cells of the grid.
};

}  // namespace spillway::sweep
