// Reads a core's cycles for each class of instruction and a kernel library's counts of
// instructions, and multiplies them into the cycles of each part of each kernel.
#include "models/timing/engine/core/counted_code.h"
#include "models/timing/engine/core/instruction_mix.h"
#include "models/timing/engine/mcu.h"

namespace spillway::inline hw {
namespace {

const Names scaled_kernels{"convolution", "pointwise", "depthwise", "matrix"};
const Names number_classes{"int8", "integer", "float"};
const Names product_kernels{
    "convolution",    "pointwise", "depthwise", "matrix", "conv", "dense", "depthwise_conv",
    "conv_transpose", "matmul",    "einsum",    "lstm",   "gru",  "rnn",   "svdf"};
// Compiled firmware runs some products with these, whatever their type.
const Names firmware_kernels{"plain_conv", "plain_depthwise", "plain_matmul"};

YamlNode library_at(const YamlNode& reference, const InputFiles& files) {
  YamlNode library = reference.is_map() ? reference : load_part(reference, files);
  library.allow_only({"kind", "fallback", "skips_fallback", "family", "scale", "call", "widen",
                      "int4", "int8", "integer", "float"});
  return library;
}

// Adds the library that a runtime, or another library, passes over among its fallbacks.
void add_skipped(const YamlNode& part, const InputFiles& files, Names& skipped) {
  if (const YamlNode* name = part.find("skips_fallback")) {
    skipped.push_back(to_lower(name->text()));
    library_at(*name, files);  // This refuses a name that is no library's.
  }
}

void require_general_kernel(const YamlNode& reference, const McuSpec::Loops& loops,
                            const std::string& kernel, const std::string& section) {
  const auto found = loops.find(kernel);
  if (found == loops.end() || found->second.empty() || !found->second.back().serves_all() ||
      found->second.back().leaves_columns) {
    reference.complain(
        fmt::format("the library has no '{}' kernel for all shapes under '{}'; add one, or "
                    "'fallback: reference'",
                    kernel, section));
  }
}

class LibraryReader {
 public:
  LibraryReader(const Keys& core, const CoreDesign* design, const YamlNode& runtime, Names kernels)
      : prices_{core, design},
        scale_{runtime.find("scale") != nullptr ? runtime.at("scale") : YamlNode{}},
        build_{Keys{runtime, {}, {}}.optional_factor("build")},
        kernels_{std::move(kernels)} {
    scale_.allow_only(scaled_kernels);
    kernels_.insert(kernels_.end(), kernel_class_names().begin(), kernel_class_names().end());
  }

  // A library's own kernels win over those of its `fallback`. A fallback that is among `skipped`
  // gives none of its own, and the chain goes on with the next.
  void read(const YamlNode& reference, const InputFiles& files, McuSpec& mcu, Names skipped,
            int depth = 0) const {
    constexpr int longest_chain = 8;
    if (depth > longest_chain) {
      reference.complain("the libraries fall back on each other in a circle");
    }
    const YamlNode library = library_at(reference, files);
    const bool is_skipped =
        depth > 0 && !reference.is_map() && contains(skipped, to_lower(reference.text()));
    add_skipped(library, files, skipped);
    if (const YamlNode* fallback = library.find("fallback")) {
      read(*fallback, files, mcu, std::move(skipped), depth + 1);
    }
    if (!is_skipped) {
      read_own(library, mcu);
    }
  }

  void read_own(const YamlNode& library, McuSpec& mcu) const {
    if (const YamlNode* family = library.find("family")) {
      mcu.family = static_cast<KernelFamily>(
          family->choice({"reference", "cmsis-nn", "cmsis-nn-helium", "esp-nn", "esp-nn-p4"}));
    }
    if (library.find("call") != nullptr) {
      mcu.call_cycles = cycles(library, "call");
    }
    for (std::size_t numbers = 0; numbers < number_classes.size(); ++numbers) {
      const bool knows_operators = kernels_.size() > kernel_class_names().size();
      if (const YamlNode* section = library.find(number_classes[numbers]);
          section != nullptr && knows_operators) {
        Names allowed = kernels_;
        allowed.insert(allowed.end(), firmware_kernels.begin(), firmware_kernels.end());
        allowed.emplace_back("copy");
        section->allow_only(allowed);
      }
      for (const YamlNode& kernel : library.section(number_classes[numbers])) {
        mcu.loops.at(numbers)[kernel.name] = read_variants(kernel, numbers == 0);
      }
    }
    read_4_bit_kernels(library, mcu);
  }

  // A library widens 4-bit weights for its own 8-bit kernels, except where it has kernels that read
  // them. With `int4: fallback`, it leaves all such layers to its fallback.
  void read_4_bit_kernels(const YamlNode& library, McuSpec& mcu) const {
    if (library.find("widen") != nullptr) {
      mcu.widen_cycles = cycles(library, "widen");
    }
    const YamlNode* own = library.find("int4");
    if (own != nullptr && !own->is_map()) {
      static_cast<void>(own->choice({"fallback"}));
      return;
    }
    for (const YamlNode& kernel : library.section("int8")) {
      if (contains(product_kernels, kernel.name)) {
        mcu.int4_loops[kernel.name] = mcu.loops.front().at(kernel.name);
      }
    }
    if (own == nullptr) {
      return;
    }
    own->allow_only(product_kernels);
    for (const YamlNode& kernel : library.section("int4")) {
      std::vector<KernelLoop>& variants = mcu.int4_loops[kernel.name] = read_variants(kernel, true);
      for (KernelLoop& loop : variants) {
        loop.reads_4_bits = true;
      }
    }
  }

  // This is for a library that does not say. It is the loop of TFLM's UnpackDenseInt4IntoInt8.
  [[nodiscard]] double usual_widen_cycles() const {
    return (prices_.of_class("load") / 2 + prices_.of_class("store") + 2 * prices_.of_class("alu") +
            prices_.of_class("branch") / 2) *
           build_;
  }

  [[nodiscard]] double cycles(const YamlNode& parent, std::string_view key) const {
    const YamlNode* mix = parent.find(key);
    return mix != nullptr ? prices_.of_mix(*mix) * build_ : 0;
  }

 private:
  [[nodiscard]] std::shared_ptr<const CountedCode> read_counted(const YamlNode& counted,
                                                                double scale) const {
    counted.allow_only({"name", "code", "looped_code", "offset", "loops"});
    constexpr int64_t most_code = 1 << 16;
    CountedCode code;
    code.name = printable(counted.at("name").text());
    code.size = Bytes{counted.at("code").integer(1, most_code)};
    code.looped = Bytes{counted.at("looped_code").integer(1, code.size.count)};
    if (const YamlNode* offset = counted.find("offset")) {
      code.offset = Bytes{offset->integer(0, most_code)};
    }
    for (const YamlNode& mix : counted.section("loops")) {
      CountedLoop& loop = code.loops.emplace_back();
      loop.name = mix.name;
      loop.cycles = scale * prices_.of_mix(mix) * build_;
      loop.loads = Keys{mix, {}, {}}.optional_number("load");
      loop.stores = Keys{mix, {}, {}}.optional_number("store");
      for (const std::string& factor : split(mix.name, ' ')) {
        if (!contains(trip_names(), factor)) {
          mix.complain(
              fmt::format("there is no count '{}'{}", factor, suggestion(factor, trip_names())));
        }
        loop.factors.push_back(
            static_cast<Trip>(std::ranges::find(trip_names(), factor) - trip_names().begin()));
      }
    }
    if (std::ranges::none_of(code.loops, [](const CountedLoop& loop) { return loop.cycles > 0; })) {
      counted.complain("a kernel cannot take no time: it needs 'loops' that cost cycles");
    }
    return std::make_shared<const CountedCode>(std::move(code));
  }

  [[nodiscard]] std::vector<KernelLoop> read_variants(const YamlNode& kernel,
                                                      bool has_8_bit_data) const {
    const bool is_scaled = has_8_bit_data && contains(scaled_kernels, kernel.name);
    const double scale = is_scaled ? Keys{scale_, {}, {}}.optional_factor(kernel.name) : 1;
    const bool is_product =
        contains(product_kernels, kernel.name) || contains(firmware_kernels, kernel.name);
    std::vector<KernelLoop> variants;
    for (const YamlNode& variant : kernel.items()) {
      variants.push_back(read_loop(variant, is_product, scale));
    }
    return variants;
  }

  static void read_condition(const YamlNode& when, bool is_product, KernelLoop& loop) {
    when.allow_only(is_product ? Names{"taps", "most_channels", "channels_multiple_of",
                                       "filters_multiple_of", "most_inputs"}
                               : Names{"broadcasts"});
    const auto count = [&when](std::string_view key) {
      return when.find(key) != nullptr ? when.at(key).integer(1) : 0;
    };
    loop.taps = count("taps");
    loop.max_channels = count("most_channels");
    loop.channels_multiple_of = count("channels_multiple_of");
    loop.filters_multiple_of = count("filters_multiple_of");
    loop.max_inputs = count("most_inputs");
    loop.only_broadcasts = Keys{when, {}, {}}.optional_flag("broadcasts");
  }

  [[nodiscard]] KernelLoop read_loop(const YamlNode& kernel, bool is_product, double scale) const {
    kernel.allow_only(is_product ? Names{"when", "outer", "block", "inner", "tail", "repack", "run",
                                         "per_run", "per_tap", "per_row", "per_column",
                                         "per_weight", "per_input", "leaves_columns",
                                         "scratch_per_depth", "output", "counted"}
                                 : Names{"when", "simple", "special", "output", "word", "counted"});
    const auto priced = [&](std::string_view key) { return scale * cycles(kernel, key); };
    KernelLoop loop{.inner = priced("inner"),
                    .tail = priced("tail"),
                    .repack = priced("repack"),
                    .per_span = priced("per_run"),
                    .per_tap = priced("per_tap"),
                    .per_row = priced("per_row"),
                    .per_column = priced("per_column"),
                    .per_weight = priced("per_weight"),
                    .per_input = priced("per_input"),
                    .simple = priced("simple"),
                    .special = priced("special"),
                    .output = priced("output"),
                    .word = priced("word")};
    if (const YamlNode* counted = kernel.find("counted")) {
      loop.counted = read_counted(*counted, scale);
    }
    const bool needs_parts = is_product || !loop.counted;
    if (needs_parts && loop.inner + (is_product ? 0 : loop.simple + loop.output + loop.word) == 0) {
      kernel.complain("a kernel cannot take no time: it needs instructions that cost cycles");
    }
    if (const YamlNode* when = kernel.find("when")) {
      read_condition(*when, is_product, loop);
    }
    if (!is_product) {
      return loop;
    }
    if (const YamlNode* run = kernel.find("run")) {
      loop.span = static_cast<KernelLoop::Span>(run->choice({"whole", "window_row", "tap"}));
    }
    loop.leaves_columns = Keys{kernel, {}, {}}.optional_flag("leaves_columns");
    const std::span<const YamlNode> block = kernel.at("block").items();
    if (block.size() != 3) {
      kernel.at("block").complain("expected [rows, columns, depth]");
    }
    constexpr int64_t largest = 4096;
    loop.block_rows = block[0].integer(1, largest);
    loop.block_columns = block[1].integer(1, largest);
    loop.block_depth = block[2].integer(1, largest);
    loop.columns_outermost = kernel.at("outer").choice({"rows", "columns"}) == 1;
    if (const YamlNode* scratch = kernel.find("scratch_per_depth")) {
      loop.scratch_per_depth = scratch->integer(0);
    }
    return loop;
  }

  MixPrices prices_;
  YamlNode scale_;
  double build_;
  Names kernels_;
};

}  // namespace

void adopt_library_scale(YamlNode& runtime, const YamlNode& reference, const InputFiles& files) {
  const YamlNode library = library_at(reference, files);
  if (library.find("scale") == nullptr) {
    return;
  }
  YamlNode scale = library.at("scale");
  if (const YamlNode* own = runtime.find("scale")) {
    scale.merge(*own);
  }
  runtime.erase("scale");
  runtime.children.push_back(std::move(scale));
}

McuSpec read_mcu(const Keys& keys, const YamlNode& runtime, const Names& known_operators,
                 const InputFiles& files) {
  Names own_keys = core_design_keys();
  own_keys.insert(own_keys.end(), {"cycles", "kernels", "instruction_set", "fetch_cycles",
                                   "code_cycles", "pointer_bits", "gates"});
  keys.allow(std::move(own_keys));
  const YamlNode& reference = keys.node().at("kernels");
  McuSpec mcu{.library = reference.is_map() ? "its own" : printable(reference.text())};
  mcu.design = read_core_design(keys.node(), files);
  const LibraryReader reader{keys, mcu.design.get(), runtime, known_operators};
  Names skipped;
  add_skipped(runtime, files, skipped);
  mcu.widen_cycles = -1;
  reader.read(reference, files, mcu, std::move(skipped));
  if (mcu.widen_cycles < 0) {
    mcu.widen_cycles = reader.usual_widen_cycles();
  }
  if (keys.has("pointer_bits")) {
    mcu.pointer = Bytes{keys.node().at("pointer_bits").choice({"32", "64"}) == 0 ? 4 : 8};
  }
  mcu.call_cycles += reader.cycles(runtime, "call");
  // The simulation fetches such a runtime's code itself, so `code_cycles` does not stand in for it.
  if (const YamlNode* code = runtime.find("dispatch_code")) {
    constexpr int64_t most_code = 1 << 16;
    mcu.dispatch = std::make_shared<const Dispatch>(Dispatch{reader.cycles(runtime, "call"),
                                                             reader.cycles(runtime, "start"),
                                                             Bytes{code->integer(1, most_code)}});
  } else {
    mcu.call_cycles += keys.optional_number("code_cycles");
  }
  if (runtime.find("copy") != nullptr) {
    mcu.copy_cycles = reader.cycles(runtime, "copy");
  }
  for (std::size_t numbers = 0; numbers < number_classes.size(); ++numbers) {
    for (const std::string& kernel : kernel_class_names()) {
      if (numbers == 0 || kernel != "unpack") {
        require_general_kernel(reference, mcu.loops.at(numbers), kernel, number_classes[numbers]);
      }
    }
  }
  for (const std::string& kernel : scaled_kernels) {
    require_general_kernel(reference, mcu.int4_loops, kernel, "int4");
  }
  return mcu;
}

}  // namespace spillway::inline hw
