#include "planner/firmware/table/encoding.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <utility>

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

int size_of_terms(const Call::Fields& from, const Call::Fields& to, int& count) {
  int size = 0;
  for (int field = 0; field < Call::field_count; ++field) {
    const auto step = static_cast<std::uint64_t>(2 * std::abs(to[field] - from[field]));
    count += step != 0 ? 1 : 0;
    size += step != 0 ? 1 + static_cast<int>(ceil_div(std::bit_width(step), 7)) : 0;
  }
  return size;
}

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
  append_number(head.kernel, bytes);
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
    std::map<std::tuple<int64_t, int64_t, Call::Head>, std::vector<Leaf*>> kindred;
    for (Leaf& leaf : leaves_) {
      const Call& call = *leaf.call;
      kindred[{call.fields[Call::layer], call.fields[Call::parameters], call.head}].push_back(
          &leaf);
    }
    for (auto& [kind, leaves] : kindred) {
      choose_templates(std::move(leaves));
    }

    EncodedTable table{templates_, std::ssize(templates_)};
    for (const Leaf& leaf : leaves_) {
      const Terms own = terms_between(leaf.chosen.fields, leaf.call->fields);
      table.bytes += leaf.before + static_cast<char>(leaf.terms.count + own.count);
      append_number(leaf.chosen.offset, table.bytes);
      table.bytes += leaf.terms.bytes + own.bytes;
    }
    table.bytes += codes_ + end_code;
    return table;
  }

 private:
  // These were chosen by hand. Each term takes time, and a byte of flash is worth this many runs of
  // one. Only so many templates or calls are compared, so that the work does not grow as a square.
  static constexpr int64_t runs_per_byte = 16;
  static constexpr int max_compared = 128;

  struct Template {
    Call::Fields fields{};
    int64_t offset = 0;
  };

  struct Leaf {
    const Call* call = nullptr;
    int64_t runs = 1;
    std::string before;  // The loops that end and begin just before it.
    Terms terms;         // These are the steps of the loops round it.
    Template chosen;
    int64_t cost = int64_t{1} << 40;

    [[nodiscard]] int64_t cost_with(const Template& one) const {
      int count = 0;
      const int size = size_of_terms(one.fields, call->fields, count);
      return size * runs_per_byte + count * runs;
    }
    void consider(const Template& one) {
      if (const int64_t other = cost_with(one); other < cost) {
        chosen = one;
        cost = other;
      }
    }
  };

  struct OpenLoop {
    const Item* loop = nullptr;
    std::size_t first_call = 0;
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

  // This is greedy facility location, among the calls of one kernel for one layer. They may use the
  // templates of earlier layers, and a call gets a new one if that saves more than its own size.
  void choose_templates(std::vector<Leaf*> leaves) {
    std::vector<Template>& known = known_[leaves.front()->call->head];
    std::ranges::stable_sort(leaves, std::greater{}, &Leaf::runs);
    for (Leaf* leaf : leaves) {
      for (int index = std::max(size_of(known) - max_compared, 0); index < size_of(known);
           ++index) {
        leaf->consider(known[index]);
      }
    }
    for (int first = 0; first < size_of(leaves); ++first) {
      const Call& call = *leaves[first]->call;
      const Template own{without_origin(call.fields), std::ssize(templates_)};
      const std::string bytes = template_of(call);
      const std::span<Leaf*> others =
          std::span{leaves}.subspan(first, std::min(size_of(leaves) - first, max_compared));
      int64_t saved = 0;
      for (const Leaf* leaf : others) {
        saved += std::max<int64_t>(leaf->cost - leaf->cost_with(own), 0);
      }
      if (saved > std::ssize(bytes) * runs_per_byte) {
        known.push_back(own);
        templates_ += bytes;
        for (Leaf* leaf : others) {
          leaf->consider(own);
        }
      }
    }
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
