#include "planner/firmware/table/encoding.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>

#include "support/arithmetic.h"

namespace spillway::firmware {

namespace {

constexpr char end_code = '\xfe';
constexpr char loop_code = '\xff';
constexpr int field_bits = 5;

// A negative number is written as its 32 bits.
void append_number(int64_t number, std::string& bytes) {
  if (std::abs(number) >= int64_t{1} << 31) {
    reject("the plan has an address or a step of {}, which is too large for firmware", number);
  }
  auto left = static_cast<std::uint32_t>(number);
  for (; left > 127; left >>= 7) {
    bytes += static_cast<char>(left | 128);
  }
  bytes += static_cast<char>(left);
}

struct Terms {
  int count = 0;
  std::string bytes;

  void add(int level, const Call::Fields& steps) {
    for (int field = 0; field < Call::field_count; ++field) {
      if (const int64_t step = steps[field]; step != 0) {
        ++count;
        bytes += static_cast<char>(level << field_bits | field);
        append_number(step < 0 ? -2 * step - 1 : 2 * step, bytes);
      }
    }
  }
};

Terms terms_between(const Call::Fields& from, const Call::Fields& to) {
  Call::Fields steps{};
  std::ranges::transform(to, from, steps.begin(), std::minus{});
  Terms terms;
  terms.add(0, steps);
  return terms;
}

// A template has no room for where the tile starts, since that is mostly zero in a first turn.
Call::Fields without_origin(Call::Fields fields) {
  std::fill(fields.begin() + Call::origin, fields.begin() + Call::views, 0);
  return fields;
}

std::string template_of(const Call& call) {
  const Call::Head& head = call.head;
  std::string bytes;
  for (const int64_t number :
       {int64_t{head.kernel}, int64_t{head.layer}, head.parameters, head.scratch}) {
    append_number(number, bytes);
  }
  for (int field = 0; field < Call::origin; ++field) {
    append_number(call.fields[field], bytes);
  }
  for (int view = 0; view < Call::max_views && head.places[view] != 0; ++view) {
    bytes += static_cast<char>(head.places[view]);
    const bool has_ring = head.places[view] >= Call::row_ring;
    for (int field = 0; field < (has_ring ? Call::view_fields : Call::ring_position); ++field) {
      append_number(call.fields[Call::field_of_view(view, field)], bytes);
    }
  }
  return bytes + '\0';
}

class TableEncoder {
 public:
  explicit TableEncoder(const std::vector<Item>& items) {
    for (const Item& item : items) {
      std::size_t next = 0;
      list(item, item.calls, next, 1);
    }
  }

  EncodedTable encode() {
    // Each term takes time, so the calls that run most often get the templates that suit them best.
    std::vector<int> order(leaves_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [this](int leaf) { return leaves_[leaf].runs; });
    for (const int leaf : order) {
      choose_template(leaves_[leaf]);
    }

    EncodedTable table{templates_, std::ssize(templates_)};
    for (const Leaf& leaf : leaves_) {
      table.bytes += leaf.before + static_cast<char>(leaf.terms.count);
      append_number(leaf.template_offset, table.bytes);
      table.bytes += leaf.terms.bytes;
    }
    table.bytes += codes_ + end_code;
    return table;
  }

 private:
  struct Leaf {
    const Call* call = nullptr;
    int64_t runs = 1;
    std::string before;  // The loops that end and begin just before it.
    Terms terms;
    int64_t template_offset = 0;
  };

  struct OpenLoop {
    const Item* loop = nullptr;
    std::size_t first_call = 0;
  };

  struct Template {
    Call::Fields fields;
    int64_t offset = 0;
  };

  // `calls` are those of the outermost item, and `next` is the first of them that is in this one.
  void list(const Item& item, const std::vector<Call>& calls, std::size_t& next, int64_t runs) {
    if (!item.is_loop()) {
      Leaf& leaf = leaves_.emplace_back(Leaf{&calls[next], runs, std::exchange(codes_, {})});
      for (int level = 0; level < size_of(open_); ++level) {
        leaf.terms.add(level + 1, open_[level].loop->steps[next - open_[level].first_call]);
      }
      ++next;
      return;
    }
    codes_ += loop_code;
    append_number(item.count, codes_);
    open_.push_back({&item, next});
    for (const Item& inner : item.body) {
      list(inner, calls, next, runs * item.count);
    }
    open_.pop_back();
    codes_ += end_code;
  }

  void choose_template(Leaf& leaf) {
    // These were chosen by hand. A byte of flash is worth this many runs of a term, and only the
    // latest templates are tried, so that the time does not grow with the square of their number.
    constexpr int64_t runs_per_byte = 8;
    constexpr int max_tried = 32;
    const auto cost_of = [&leaf](const Terms& terms, std::size_t more_bytes) {
      return static_cast<int64_t>(terms.bytes.size() + more_bytes) * runs_per_byte +
             terms.count * leaf.runs;
    };

    const Call& call = *leaf.call;
    const Template own{without_origin(call.fields), std::ssize(templates_)};
    const std::string own_bytes = template_of(call);
    Terms best = terms_between(own.fields, call.fields);
    int64_t best_cost = cost_of(best, own_bytes.size());
    leaf.template_offset = own.offset;
    std::vector<Template>& known = known_[call.head];
    for (int index = std::max(size_of(known) - max_tried, 0); index < size_of(known); ++index) {
      Terms terms = terms_between(known[index].fields, call.fields);
      if (const int64_t cost = cost_of(terms, 0); cost < best_cost) {
        best = std::move(terms);
        best_cost = cost;
        leaf.template_offset = known[index].offset;
      }
    }
    if (leaf.template_offset == own.offset) {
      known.push_back(own);
      templates_ += own_bytes;
    }
    leaf.terms.count += best.count;
    leaf.terms.bytes += best.bytes;
  }

  std::vector<Leaf> leaves_;
  std::vector<OpenLoop> open_;
  std::string codes_;  // The loops that have ended and begun since the latest leaf.
  std::map<Call::Head, std::vector<Template>> known_;
  std::string templates_;
};

}  // namespace

EncodedTable encode_table(const std::vector<Item>& items) {
  return TableEncoder{items}.encode();
}

}  // namespace spillway::firmware
