#include "models/spec/loading/engine_copies.h"

#include <algorithm>
#include <cctype>

namespace spillway::inline hw {
namespace {

using EngineCounts = std::map<std::string, int64_t>;

constexpr int64_t max_copies = 64;

bool says_what_it_is(const YamlNode& engine) {
  return engine.find("kind") != nullptr || engine.find("part") != nullptr;
}

EngineCounts engine_counts(const YamlNode& document) {
  EngineCounts counts;
  for (const YamlNode& engine : document.section("engines")) {
    if (const YamlNode* count = engine.find("count")) {
      counts[engine.name] = count->integer(0, max_copies);
    }
  }
  return counts;
}

// Whether it names a copy that a larger count would make. So a sweep can lower the count of a
// platform that names its copies.
bool is_unmade_copy(const std::string& name, const EngineCounts& counts) {
  for (const auto& [engine, count] : counts) {
    for (int64_t number = std::max<int64_t>(count + 1, 2); number <= max_copies; ++number) {
      if (name_of_copy(engine, number) == name) {
        return true;
      }
    }
  }
  return false;
}

YamlNode engine_copy(const YamlNode& engines, const YamlNode& engine, const std::string& name) {
  YamlNode copy = engine;
  if (const int index = index_named(engines.children, name); index >= 0) {
    const YamlNode& own = engines.children[index];
    if (says_what_it_is(own) || own.find("count") != nullptr) {
      own.complain(fmt::format(
          "the 'count' of {} makes an engine of this name, which can have no 'kind', 'part' or "
          "'count' of its own; give a different engine another name",
          engine.name));
    }
    copy.merge(own);
  }
  copy.name = name;
  return copy;
}

void copy_engines(YamlNode& engines, const EngineCounts& counts, const Names& copies) {
  std::vector<YamlNode> all;
  for (YamlNode engine : engines.children) {
    const int64_t count = counts.contains(engine.name) ? counts.at(engine.name) : 1;
    // These entries only hold the keys of a copy.
    if (contains(copies, engine.name) ||
        (!says_what_it_is(engine) && is_unmade_copy(engine.name, counts))) {
      continue;
    }
    engine.erase("count");
    if (count == 0) {
      engine.kind = YamlNode::Kind::null;
      engine.children.clear();
    }
    all.push_back(engine);
    for (int64_t number = 2; number <= count; ++number) {
      all.push_back(engine_copy(engines, engine, name_of_copy(engine.name, number)));
    }
  }
  engines.children = std::move(all);
}

// A copy follows its engine into the list, unless it is among those that are `placed` by name.
void list_copies(YamlNode& part, std::string_view key, const EngineCounts& counts,
                 const Names& placed, const Names& engines) {
  if (part.find(key) == nullptr) {
    return;
  }
  YamlNode& list = part.children[index_named(part.children, key)];
  std::vector<YamlNode> items;
  for (const YamlNode& item : list.items()) {
    const std::string& name = item.text();
    if (contains(engines, name) || !is_unmade_copy(name, counts)) {
      items.push_back(item);
    }
    for (int64_t number = 2; counts.contains(name) && number <= counts.at(name); ++number) {
      if (const std::string copy = name_of_copy(name, number); !contains(placed, copy)) {
        items.emplace_back(item).scalar = copy;
      }
    }
  }
  list.kind = YamlNode::Kind::list;
  list.scalar.clear();
  list.children = std::move(items);
}

Names names_under(const YamlNode& part, std::string_view key) {
  return part.find(key) != nullptr ? part.at(key).texts() : Names{};
}

// The engines that are named by the caches of any of this cache's memories.
Names cached_by_name(const std::vector<YamlNode>& caches, const YamlNode& cache) {
  const Names memories = names_under(cache, "memories");
  Names engines;
  for (const YamlNode& other : caches) {
    if (std::ranges::any_of(names_under(other, "memories"), [&](const std::string& memory) {
          return contains(memories, memory);
        })) {
      const Names named = names_under(other, "engines");
      engines.insert(engines.end(), named.begin(), named.end());
    }
  }
  return engines;
}

}  // namespace

std::string name_of_copy(const std::string& engine, int64_t number) {
  const bool ends_in_digit =
      !engine.empty() && std::isdigit(static_cast<unsigned char>(engine.back())) != 0;
  return fmt::format("{}{}{}", engine, ends_in_digit ? "_" : "", number);
}

Names names_of_copies(const YamlNode& document) {
  Names names;
  for (const auto& [engine, count] : engine_counts(document)) {
    for (int64_t number = 2; number <= count; ++number) {
      names.push_back(name_of_copy(engine, number));
    }
  }
  return names;
}

std::map<std::string, int64_t> make_engine_copies(YamlNode& document) {
  EngineCounts counts = engine_counts(document);
  if (counts.empty()) {
    return counts;
  }
  YamlNode& engines = document.children[index_named(document.children, "engines")];
  copy_engines(engines, counts, names_of_copies(document));
  const Names names = names_of(engines.children);
  const std::vector<YamlNode> caches = document.section("caches");
  for (YamlNode& section : document.children) {
    for (YamlNode& part : section.children) {
      if (section.name == "buses") {
        list_copies(part, "priority", counts, names_under(part, "priority"), names);
      } else if (section.name == "caches") {
        list_copies(part, "engines", counts, cached_by_name(caches, part), names);
      }
    }
  }
  return counts;
}

}  // namespace spillway::inline hw
