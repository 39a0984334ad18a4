// The bindings of the flags that describe the platform and the model.
#include "sim/options/bindings.h"

#include "workloads/readers/load.h"

namespace spillway::options {

using study::Request;

namespace {

void set_pool(Request& request, PoolKind pool, const std::string& flag, const std::string& size) {
  request.platform_options.pool_sizes[pool] = {at_place(flag, [&] { return parse_size(size); }),
                                               flag};
}

}  // namespace

std::string percentage_text(std::optional<double> share) {
  return fmt::format("{:.12g}%", *share * 100);
}

Assignments parse_assignments(const std::string& flag, const Names& texts, const char* example) {
  Assignments assignments;
  for (const std::string& text : texts) {
    const std::size_t sign = text.rfind('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
      reject("{}: '{}' is not of the form {}", flag, text, example);
    }
    const std::string name{trim(text.substr(0, sign))};
    if (!assignments.emplace(name, trim(text.substr(sign + 1))).second) {
      reject("{}: '{}' is given twice", flag, name);
    }
  }
  return assignments;
}

Names assignment_texts(const Assignments& assignments) {
  Names texts;
  for (const auto& [name, value] : assignments) {
    texts.push_back(fmt::format("{}={}", name, value));
  }
  return texts;
}

Binding bind_memory() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            Names sizes;
            for (const std::string& value : values) {
              // A pair stands for both pools, and so replaces what came before it.
              const Names own = split(value, '+');
              if (own.size() > 1) {
                sizes.clear();
              }
              sizes.insert(sizes.end(), own.begin(), own.end());
            }
            if (sizes.size() > 2) {
              reject("{}: give one size, or a fast and a slow one such as 256K+8M, not {}", flag,
                     join(sizes, "+"));
            }
            set_pool(request, PoolKind::fast, flag, sizes.front());
            set_pool(request, PoolKind::slow, flag, sizes.size() == 2 ? sizes.back() : "0");
          },
          [](const Request& request) {
            const auto& pools = request.platform_options.pool_sizes;
            return pools[PoolKind::fast] ? Names{to_flag(pools[PoolKind::fast]->size) + "+" +
                                                 to_flag(pools[PoolKind::slow].value().size)}
                                         : Names{};
          }};
}

Binding bind_flash() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            set_pool(request, PoolKind::weights, flag, values.back());
          },
          [](const Request& request) {
            const auto& pool = request.platform_options.pool_sizes[PoolKind::weights];
            return pool ? Names{to_flag(pool->size)} : Names{};
          }};
}

Binding bind_reserve() {
  return {[](const std::string& flag, const Names& values, Request& request) {
            const Names sizes = split(values.back(), '+');
            if (sizes.size() > 2) {
              reject("{}: give the RAM, or the RAM and the flash as in 32K+128K, not '{}'", flag,
                     values.back());
            }
            at_place(flag, [&] {
              request.platform_options.reserved_ram = parse_size(sizes.front());
              request.platform_options.reserved_flash =
                  sizes.size() == 2 ? parse_size(sizes.back()) : Bytes{};
            });
          },
          [](const Request& request) {
            const Bytes ram = request.platform_options.reserved_ram;
            const Bytes flash = request.platform_options.reserved_flash;
            return only_if(ram + flash > Bytes{0}, to_flag(ram) + "+" + to_flag(flash));
          }};
}

// A what-if may set a key that the user has set. Only the later value is printed, unless it is a
// map, which is merged with the earlier one.
Binding bind_settings() {
  const auto in_effect = [](const Names& settings) {
    Names kept;
    for (const std::string& setting : settings) {
      const std::string key = setting.substr(0, setting.find('=') + 1);
      if (!contains(setting, ':')) {
        std::erase_if(kept, [&key](const std::string& old) { return old.starts_with(key); });
      }
      kept.push_back(setting);
    }
    return kept;
  };
  return bind_field(
      [](auto& request) -> auto& { return request.platform_options.settings; },
      [](const std::string& /*flag*/, const Names& values) { return values; }, in_effect);
}

Binding bind_input_shapes() {
  using Shapes = std::map<std::string, Shape>;
  const auto read = [](const std::string& flag, const Names& values) {
    Shapes shapes;
    for (const std::string& text : values) {
      const auto [name, shape] = at_place(flag, [&] { return readers::parse_input_shape(text); });
      if (const Shape& first = shapes.emplace(name, shape).first->second; first != shape) {
        reject(
            "{} is given twice for {}, as {} and as {}; give one, or compare them with 'spillway "
            "sweep'",
            flag, name.empty() ? "the input" : "'" + name + "'", to_string(first),
            to_string(shape));
      }
    }
    if (shapes.size() > 1 && shapes.contains("")) {
      reject("{} is given twice, once with no name; give one for each input, by its name", flag);
    }
    return shapes;
  };
  const auto write = [](const Shapes& shapes) {
    Names texts;
    for (const auto& [name, shape] : shapes) {
      texts.push_back((name.empty() ? "" : name + ":") + to_string(shape));
    }
    return texts;
  };
  return bind_field(
      [](auto& request) -> auto& { return request.model_options.input_shapes; }, read, write);
}

Binding bind_dtype() {
  return bind_field(
      [](auto& request) -> auto& { return request.model_options.dtype; },
      [](const std::string& flag, const Names& values) {
        const Names types{"int4", "int8", "int16", "float16", "float32"};
        if (const std::string name = to_lower(values.back());
            contains(data_type_names(), name) && !contains(types, name)) {
          reject("{}: converting a model to {} is not supported; the types are {}", flag, name,
                 join(types));
        }
        return parse_data_type(types[choose(values.back(), types, flag)]);
      },
      [](std::optional<DataType> type) { return to_string(*type); });
}

}  // namespace spillway::options
