// The ways in which a row of the table sets its part of a request, and prints it again.
#pragma once

#include "sim/options/table.h"

namespace spillway::options {

// Binds a flag to one field. `field` takes a request and returns a reference to the field, `read`
// makes its value from the flag's name and values, and `write` makes those values again.
template <class Field, class Read, class Write>
Binding bind_field(Field field, Read read, Write write) {
  return {[=](const std::string& flag, const Names& values, study::Request& request) {
            field(request) = read(flag, values);
          },
          [=](const study::Request& request) {
            const study::Request defaults;
            return field(request) == field(defaults) ? Names{} : Names{write(field(request))};
          }};
}

// Binds a flag that has a single value, which `parse` reads.
template <class Field, class Parse, class Write>
Binding bind_value(Field field, Parse parse, Write write) {
  const auto read = [=](const std::string& flag, const Names& values) {
    return at_place(flag, [&] { return parse(values.back()); });
  };
  return bind_field(field, read, write);
}

template <class Field>
Binding bind_text(Field field) {
  const auto as_is = [](const std::string& text) { return text; };
  return bind_value(field, as_is, as_is);
}

template <class Field>
Binding bind_list(Field field) {
  return bind_field(
      field, [](const std::string& /*flag*/, const Names& values) { return values; },
      std::identity{});
}

template <class Field>
Binding bind_switch(Field field) {
  return bind_value(
      field, [](const std::string& /*text*/) { return true; },
      [](bool /*is_on*/) { return "true"; });
}

template <class Field>
Binding bind_count(Field field, int min, int max) {
  return bind_value(
      field, [=](const std::string& text) { return static_cast<int>(parse_count(text, min, max)); },
      [](int64_t count) { return std::to_string(count); });
}

// `names` is in the order of the enumeration. The field may be an optional.
template <class Enum, class Field>
Binding bind_choice(Field field, const Names& names) {
  return bind_field(
      field,
      [names](const std::string& flag, const Names& values) {
        return static_cast<Enum>(choose(values.back(), names, flag));
      },
      [names](std::optional<Enum> choice) { return names[static_cast<std::size_t>(*choice)]; });
}

// Binds a flag that makes `Source` the source of the plan. `text` is that type's only member.
template <class Source>
Binding bind_source(std::string Source::*text) {
  return {[](const std::string& /*flag*/, const Names& values, study::Request& request) {
            request.plan_source = Source{values.back()};
          },
          [text](const study::Request& request) {
            const Source* source = std::get_if<Source>(&request.plan_source);
            return source == nullptr || (source->*text).empty() ? Names{} : Names{source->*text};
          }};
}

inline Names only_if(bool condition, std::string value) {
  return condition ? Names{std::move(value)} : Names{};
}

std::string percentage_text(std::optional<double> share);

using Assignments = std::map<std::string, std::string>;
Assignments parse_assignments(const std::string& flag, const Names& texts, const char* example);
Names assignment_texts(const Assignments& assignments);

// Binds a repeatable flag whose values have the form NAME=VALUE, as `example` does.
template <class Field>
Binding bind_assignments(Field field, const char* example) {
  const auto read = [example](const std::string& flag, const Names& values) {
    return parse_assignments(flag, values, example);
  };
  return bind_field(field, read, assignment_texts);
}

// Each of these serves one row, whose flag has a syntax or a rule of its own.
Binding bind_memory();
Binding bind_flash();
Binding bind_reserve();
Binding bind_settings();
Binding bind_input_shapes();
Binding bind_dtype();
Binding bind_compression();
Binding bind_planner_command();
Binding bind_planner_timeout();
Binding bind_verify();
Binding bind_inputs();
Binding bind_saved_outputs();
Binding bind_rounding();
Binding bind_rtl();
Binding bind_waves();
Binding bind_waves_window();
Binding bind_seed();
Binding bind_max_failure_rate();

}  // namespace spillway::options
