#include "sim/codegen/firmware.h"

#include <array>

#include "planner/firmware/program.h"
#include "sim/codegen/c_text.h"
#include "sim/codegen/examples.h"
#include "sim/codegen/interface.h"
#include "sim/codegen/names.h"
#include "sim/codegen/runtime_files.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::codegen {
namespace {

struct QemuBoard {
  std::string_view core;
  std::string_view machine;
  std::string_view flags;
  // Each memory is its origin and its length, as a linker script gives them.
  std::string_view code;
  std::string_view ram;
  std::string_view large;
  int systick_megahertz = 0;
};

// The memories and the clocks are those of hw/arm/mps2.c and mps2-tz.c in QEMU.
constexpr std::array qemu_boards{
    QemuBoard{"m4", "mps2-an386", "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16", "0, LENGTH = 4M",
              "0x20000000, LENGTH = 4M", "0x21000000, LENGTH = 16M", 25},
    QemuBoard{"m7", "mps2-an500", "-mcpu=cortex-m7 -mfpu=fpv5-d16", "0, LENGTH = 4M",
              "0x20000000, LENGTH = 4M", "0x60000000, LENGTH = 16M", 25},
    QemuBoard{"m33", "mps2-an505", "-mcpu=cortex-m33 -mfpu=fpv5-sp-d16", "0x10000000, LENGTH = 4M",
              "0x38000000, LENGTH = 4M", "0x80000000, LENGTH = 16M", 20},
    QemuBoard{"m55", "mps3-an547", "-mcpu=cortex-m55", "0, LENGTH = 512K",
              "0x21000000, LENGTH = 4M", "0x60000000, LENGTH = 256M", 32}};

std::string bytes_of_words(const firmware::Words& words) {
  return encode_values(Values(words.begin(), words.end()), DataType::int32);
}

class Generator {
 public:
  Generator(const Graph& graph, const Platform& platform, const Plan& plan, const Options& options)
      : platform_{platform},
        plan_{plan},
        options_{options},
        name_{options.name},
        program_{firmware::program_of(graph, plan)},
        known_{known_values_of(graph, options.has_self_test)},
        weights_{firmware::weights_image(known_.graph, plan)},
        parameters_{bytes_of_words(firmware::parameter_words(known_.graph, program_))},
        common_{{"name", name_}, {"NAME", to_upper(name_)}, {"release", runtime_release()}},
        made_{.name = name_,
              .sizes = sizes(),
              .kernels = program_.kernels,
              .calls = program_.calls,
              .copies = program_.copies,
              .notices = notices()} {
    weights_.resize(made_.sizes.flash.weights.count);
    program_.table.resize(made_.sizes.flash.table.count);
  }

  Firmware generate() && {
    add(name_ + ".h", name_, filled("model.h", header_fields()));
    add(name_ + ".c", name_, filled("model.c", source_fields(true)));
    add_runtime();
    add(name_ + "_data.c", name_, filled("data.c", data_fields()));
    if (options_.has_self_test) {
      add(self_test_path(name_), name_, self_test_text(known_, checksum_fields()));
    }
    add("profile/" + name_ + "_profile.c", name_,
        profile_text(known_.graph, platform_, options_.request, common_));
    add_qemu();
    add_build_files();
    return std::move(made_);
  }

  FirmwareParts generate_parts() && {
    add(name_ + ".h", name_, filled("model.h", header_fields()));
    add(name_ + ".c", name_, filled("model.c", source_fields(false)));
    add_kernel_files();
    add_runtime();
    FirmwareParts parts{.files = std::move(made_.files), .sizes = made_.sizes};
    parts.call_commands = std::move(program_.call_commands);
    for (const Array& array : arrays()) {
      parts.arrays.push_back({name_ + "_" + array.name, std::string{array.bytes}});
    }
    return parts;
  }

 private:
  [[nodiscard]] Sizes sizes() const {
    Sizes sizes{.fast = firmware::pool_bytes(plan_, PoolKind::fast),
                .slow = firmware::pool_bytes(plan_, PoolKind::slow),
                .flash = firmware::flash_sizes(plan_, program_)};
    for (const auto& [id, bytes] : known_.first_states) {
      sizes.state += Bytes{std::ssize(bytes)};
    }
    return sizes;
  }

  [[nodiscard]] Names notices() const {
    Names notices;
    if (!has_real_weights(known_.graph)) {
      notices.emplace_back(
          "the weights or the scales are stand-ins, seeded or converted here, so this firmware "
          "shows sizes and times, but its outputs are not a trained network's");
    }
    if (!known_.why_no_outputs.empty()) {
      notices.push_back("the self-test runs the model but cannot check its outputs: " +
                        known_.why_no_outputs);
    }
    if (std::ranges::any_of(known_.graph.operators, &Operator::is_custom)) {
      notices.push_back(fmt::format(
          "the hook 'custom' must run the layers that {}.h lists; build the self-test with "
          "-D{}_CUSTOM_HOOK=your_function",
          name_, to_upper(name_)));
    }
    return notices;
  }

  void add(const std::string& path, const std::string& owner, const std::string& text) {
    const bool is_like_c = path.ends_with(".c") || path.ends_with(".h") || path.ends_with(".ld");
    made_.files.push_back(
        {path, fmt::format("{} {} Compiling again replaces it.{}\n{}", is_like_c ? "/*" : "#",
                           signature(owner), is_like_c ? " */" : "", text)});
  }

  [[nodiscard]] Fields header_fields() const {
    const Sizes& sizes = made_.sizes;
    const bool has_slow = sizes.slow > Bytes{0};
    Fields fields = interface_fields(known_.graph, plan_, name_);
    fields.insert(common_.begin(), common_.end());
    for (const auto& [key, size] : {std::pair{"fast_bytes", sizes.fast},
                                    {"slow_bytes", sizes.slow},
                                    {"state_bytes", sizes.state},
                                    {"weight_bytes", sizes.flash.weights},
                                    {"parameter_bytes", sizes.flash.parameters},
                                    {"table_bytes", sizes.flash.table},
                                    {"flash_bytes", sizes.flash.total()}}) {
      fields[key] = std::to_string(size.count);
    }
    fields["copies"] = std::to_string(program_.copies);
    fields["model"] = c_string(known_.graph.name);
    fields["platform"] = c_string(platform_.name);
    fields["slow_argument"] = has_slow ? "slow" : "NULL";
    fields["slow_example"] =
        has_slow
            ? fmt::format("\n *   SPW_ALIGNED static uint8_t slow[{}_SLOW_BYTES];", to_upper(name_))
            : "";
    for (const Array& array : arrays()) {
      fields["array_declarations"] += "extern " + array.declaration + ";\n";
    }
    return fields;
  }

  struct Array {
    std::string name;  // It follows the model's.
    std::string declaration;
    std::string attributes;
    std::string_view bytes;
  };

  // C has no empty arrays, so those are left out.
  [[nodiscard]] std::vector<Array> arrays() const {
    const std::string macro = to_upper(name_);
    std::vector<Array> all{
        Array{"weights",
              fmt::format("const uint32_t {}_weights[{}_WEIGHT_BYTES / 4]", name_, macro),
              fmt::format("SPW_ALIGNED {}_WEIGHTS_PLACE", macro), weights_},
        Array{"parameters",
              fmt::format("const uint32_t {}_parameters[{}_PARAMETER_BYTES / 4]", name_, macro),
              macro + "_DATA_PLACE", parameters_},
        Array{"table", fmt::format("const uint8_t {}_table[{}_TABLE_BYTES]", name_, macro),
              macro + "_DATA_PLACE", program_.table}};
    std::erase_if(all, [](const Array& array) { return array.bytes.empty(); });
    return all;
  }

  // The self-test's `is_intact` makes the same sums.
  [[nodiscard]] Fields checksum_fields() const {
    Fields fields = common_;
    for (const Array& array : arrays()) {
      std::uint32_t sum = 0;
      for (const char byte : array.bytes) {
        sum = sum * 31 + static_cast<unsigned char>(byte);
      }
      fields["checksums"] += fmt::format(
          "  if (!is_intact(\"{0}\", {1}_{0}, sizeof {1}_{0}, {2}U)) {{\n    return 1;\n  }}\n",
          array.name, name_, sum);
    }
    return fields;
  }

  [[nodiscard]] Fields data_fields() const {
    Fields fields = common_;
    for (const Array& array : arrays()) {
      fields["arrays"] +=
          fmt::format("\n{}\n{} = {{{}}};\n", array.attributes, array.declaration,
                      array.name == "table" ? c_bytes(array.bytes) : c_words(array.bytes));
    }
    return fields;
  }

  [[nodiscard]] std::string address_of(const Buffer& buffer) const {
    if (buffer.size == Bytes{0}) {
      return "net->fast";
    }
    return buffer.pool == PoolKind::weights
               ? fmt::format("(const uint8_t *){}_weights + {}", name_, buffer.offset.count)
               : fmt::format("(uint8_t *)net->{} + {}", to_string(buffer.pool),
                             buffer.offset.count);
  }

  [[nodiscard]] std::string cases_of(const std::vector<BufferId>& buffers) const {
    std::string text;
    for (int index = 0; index < size_of(buffers); ++index) {
      if (buffers[index] != no_buffer) {
        text += fmt::format("    case {}: return {};\n", index,
                            address_of(plan_.buffers[buffers[index]]));
      }
    }
    return text;
  }

  // A state's own buffer is the first that holds all of it. Any others hold copies of its tiles.
  void add_first_states(Fields& fields) const {
    for (const auto& [id, bytes] : known_.first_states) {
      const auto home = std::ranges::find(plan_.buffers, id, &Buffer::tensor);
      if (home == plan_.buffers.end() || bytes.empty()) {
        continue;
      }
      ensure(home->size.count >= std::ssize(bytes), "a state is not whole in its first buffer");
      if (bytes.find_first_not_of(bytes.front()) == std::string::npos) {
        fields["first_states"] +=
            fmt::format("  memset({}, {}, {});\n", address_of(*home),
                        int{static_cast<unsigned char>(bytes.front())}, bytes.size());
      } else {
        fields["private_arrays"] += fmt::format("\nstatic const uint8_t {}_state{}[] = {{{}}};\n",
                                                name_, id, c_bytes(bytes));
        fields["first_states"] += fmt::format("  memcpy({}, {}_state{}, {});\n", address_of(*home),
                                              name_, id, bytes.size());
      }
    }
  }

  [[nodiscard]] Fields source_fields(bool holds_kernels) const {
    Fields fields = common_;
    std::set<std::string> headers{"spw_run.h"};
    for (const std::string& kernel : program_.kernels) {
      if (holds_kernels) {
        headers.insert(header_of_kernel(kernel));
      }
      fields["kernels"] += "    " + kernel + ",\n";
    }
    for (const std::string& header : headers) {
      fields["includes"] += "#include \"" + header + "\"\n";
    }
    for (const std::string& kernel : holds_kernels ? Names{} : program_.kernels) {
      fields["includes"] += "void " + kernel + "(const spw_call_t *call);\n";
    }
    fields.insert({{"kernels", "    NULL,\n"},
                   {"first_item", std::to_string(program_.first_item)},
                   // Nothing reads the parameters if there are none, but the pointer must be valid.
                   {"parameters", name_ + (parameters_.empty() ? "_weights" : "_parameters")},
                   {"private_arrays", ""},
                   {"first_states", ""},
                   {"input_cases", cases_of(plan_.inputs)},
                   {"output_cases", cases_of(plan_.outputs)}});
    add_first_states(fields);
    return fields;
  }

  // A kernel is static, so only the assembler can let another file call it.
  void add_kernel_files() {
    for (const std::set<std::string>& family : kernel_families(program_.kernels)) {
      std::string text;
      for (const std::string& kernel : family) {
        text += fmt::format(
            "#include \"{1}\"\n__attribute__((used)) static const spw_kernel_t {0}_kept = {0};\n"
            "__asm__(\".globl {0}\");\n",
            kernel, header_of_kernel(kernel));
      }
      made_.files.push_back({*family.begin() + ".c", text});
    }
  }

  // Adds the headers that the files so far include.
  void add_runtime() {
    const auto text_of = [this](const std::string& name) {
      const EmbeddedFile* file = find_embedded(runtime_sources(), name);
      ensure(file != nullptr || name == "spw_release.h", "the runtime includes a missing file");
      return file != nullptr ? std::string{file->text} : filled("release.h", common_);
    };
    std::set<std::string> names;
    for (const File& file : made_.files) {
      add_included(file.text, text_of, names);
    }
    for (const std::string& name : names) {
      made_.files.push_back({name, text_of(name)});
    }
  }

  void add_qemu() {
    std::string cases;
    for (const QemuBoard& board : qemu_boards) {
      const std::string core{board.core};
      add("qemu/" + core + ".ld", "",
          filled("qemu-board.ld", {{"CORE", to_upper(core)},
                                   {"machine", std::string{board.machine}},
                                   {"code", std::string{board.code}},
                                   {"ram", std::string{board.ram}},
                                   {"large", std::string{board.large}},
                                   {"megahertz", std::to_string(board.systick_megahertz)}}));
      cases += fmt::format("  {}) machine={} cpu='{}' ;;\n", core, board.machine, board.flags);
    }
    add("qemu/startup.c", "", filled("qemu-startup.c", {}));
    add("qemu/run.sh", "", filled("qemu-run.sh", {{"cores", cases}}));
  }

  void add_build_files() {
    add("cmake/" + name_ + ".cmake", name_, filled("cmake-model.cmake", common_));
    add("cmake/CMakeLists.txt", "", filled("cmake-lists.txt", {}));
    add("zephyr/module.yml", "", filled("zephyr-module.yml", {}));
    add("zephyr/CMakeLists.txt", "", filled("zephyr-lists.txt", {}));
    add("esp-idf/spillway_" + name_ + "/CMakeLists.txt", name_,
        filled("esp-idf-lists.txt", common_));
    add("pico/CMakeLists.txt", "", filled("pico-lists.txt", {}));
  }

  const Platform& platform_;
  const Plan& plan_;
  const Options& options_;
  const std::string& name_;
  firmware::Program program_;
  KnownValues known_;
  std::string weights_;
  std::string parameters_;
  Fields common_;
  Firmware made_;
};

}  // namespace

Firmware generate(const Graph& graph, const Platform& platform, const Plan& plan,
                  const Options& options) {
  check_name(options.name);
  return Generator{graph, platform, plan, options}.generate();
}

FirmwareParts generate_parts(const Graph& graph, const Platform& platform, const Plan& plan) {
  const Options options{.has_self_test = false};
  return Generator{graph, platform, plan, options}.generate_parts();
}

std::string signature(const std::string& name) {
  return fmt::format("Written by spillway compile{}.", name.empty() ? "" : " for " + name);
}

std::string self_test_path(const std::string& name) {
  return "selftest/" + name + "_selftest.c";
}

}  // namespace spillway::codegen
