#include "models/spec/runtime.h"

#include "models/timing/keys.h"
#include "support/files/files.h"

namespace spillway::inline hw {
namespace {

constexpr std::string_view any_make = "any";

YamlNode load_runtime_part(const YamlNode& reference, const InputFiles& files) {
  const std::string& name = reference.text();
  const Names known = built_in_runtimes();
  if (extension_of(name) != ".yaml" && extension_of(name) != ".yml" &&
      !contains(known, to_lower(name))) {
    reference.complain(fmt::format("there is no runtime '{}'{}", name, suggestion(name, known)));
  }
  YamlNode part = load_part(reference, files);
  if (to_lower(part.at("kind").text()) != "runtime") {
    reference.complain(
        fmt::format("'{}' is a part of kind {}, not a runtime", name, part.at("kind").text()));
  }
  return part;
}

Names read_fusions(const YamlNode& runtime) {
  static const Names fusable = split(
      "pad max_pool average_pool relu clip leaky_relu prelu elu sigmoid hard_sigmoid tanh swish "
      "hard_swish gelu softplus softsign mish add sub mul div minimum maximum abs neg square pow "
      "sqrt rsqrt exp erf batch_norm quantize",
      ' ');
  Names types;
  if (const YamlNode* list = runtime.find("fuses")) {
    for (const YamlNode& item : list->items()) {
      types.push_back(item.name_among(fusable));
    }
  }
  return types;
}

}  // namespace

Names built_in_runtimes() {
  Names names;
  for (const EmbeddedFile& file : built_in_parts()) {
    if (file.text.find("\nkind: runtime\n") != std::string_view::npos) {
      names.emplace_back(file.name);
    }
  }
  return names;
}

std::string runtime_name(const std::string& name_or_path) {
  return printable(to_lower(split(file_name_of(name_or_path), '.').front()));
}

void check_runtime_entries(const YamlNode& document, Names in_use) {
  const Names built_in = built_in_runtimes();
  in_use.insert(in_use.end(), built_in.begin(), built_in.end());
  for (const YamlNode& entry : document.section("runtimes")) {
    if (entry.find("part") == nullptr && !contains(in_use, to_lower(entry.name))) {
      entry.complain(
          fmt::format("there is no runtime '{}' to change, and a new one needs a 'part'{}",
                      entry.name, suggestion(entry.name, built_in)));
    }
  }
}

YamlNode runtime_node(const YamlNode& reference, const YamlNode& document,
                      const InputFiles& files) {
  const std::string name = runtime_name(reference.text());
  YamlNode own;
  for (const YamlNode& entry : document.section("runtimes")) {
    own = to_lower(entry.name) == name ? entry : own;
  }
  YamlNode runtime =
      load_runtime_part(own.find("part") != nullptr ? own.at("part") : reference, files);
  if (!own.entries().empty()) {
    runtime.merge(own);
  }
  runtime.name = name;
  runtime.allow_only({"kind",
                      "part",
                      "planner",
                      "kernels",
                      "skips_fallback",
                      "drives",
                      "call",
                      "copy",
                      "start",
                      "dispatch_code",
                      "invoke_time",
                      "build",
                      "scale",
                      "shares_rows",
                      "joins_in_place",
                      "not_modelled",
                      "arena",
                      "release",
                      "arena_error",
                      "code",
                      "stack",
                      "copies_weights",
                      "prefers_external_ram",
                      "fuses",
                      "spreads_arena",
                      "preemption",
                      "keeps_arenas_apart",
                      "overlaps_operators"});
  return runtime;
}

RuntimeSpec read_runtime(const YamlNode& runtime, const Names& known_planners,
                         const std::vector<ArenaModel>& known_arenas) {
  const Keys keys{runtime, {}, {}};
  const auto size_or_zero = [&runtime](std::string_view key) {
    return runtime.find(key) != nullptr ? runtime.at(key).parsed(parse_size) : Bytes{};
  };
  RuntimeSpec spec{
      .name = runtime.name,
      .planner = runtime.at("planner").name_among(known_planners),
      .invoke_time = keys.optional_time("invoke_time"),
      .shares_rows = keys.optional_flag("shares_rows"),
      .overlaps_operators = keys.optional_flag("overlaps_operators"),
      .joins_in_place = keys.optional_flag("joins_in_place"),
      .fuses = read_fusions(runtime),
      .omissions = keys.has("not_modelled") ? runtime.at("not_modelled").texts() : Names{},
      .release = keys.has("release") ? static_cast<int>(keys.count("release")) : 0,
      .arena_error =
          keys.has("arena_error") ? runtime.at("arena_error").parsed(parse_percentage) : 0,
      .code = size_or_zero("code"),
      .stack = size_or_zero("stack"),
      .copies_weights = keys.optional_flag("copies_weights"),
      .prefers_external_ram = keys.optional_flag("prefers_external_ram"),
      .spreads_arena = keys.optional_flag("spreads_arena"),
      .preemption = keys.has("preemption")
                        ? static_cast<Preemption>(runtime.at("preemption").choice(preemption_names))
                        : Preemption::commands,
      .keeps_arenas_apart = keys.optional_flag("keeps_arenas_apart")};
  if (const YamlNode* arena = runtime.find("arena")) {
    spec.arena = known_arenas.empty() ? ArenaModel{.name = arena->text(),
                                                   .is_firmware = arena->text() == firmware_runtime}
                                      : known_arenas[arena->choice(names_of(known_arenas))];
  }
  return spec;
}

bool drives(const YamlNode& runtime, const YamlNode& npu) {
  const YamlNode* driven = runtime.find("drives");
  const YamlNode* family = npu.find("family");
  return driven != nullptr &&
         (driven->text() == any_make || (family != nullptr && family->text() == driven->text()));
}

const YamlNode* kernels_for(const YamlNode& runtime, const YamlNode& core) {
  const YamlNode* libraries = runtime.find("kernels");
  if (libraries == nullptr || !libraries->is_map()) {
    return libraries;
  }
  const YamlNode* instructions = core.find("instruction_set");
  const std::string set = instructions != nullptr ? instructions->text() : std::string{any_make};
  const YamlNode* library = libraries->find(libraries->find(set) != nullptr ? set : any_make);
  if (library == nullptr) {
    reject("the runtime {} has kernels for {} cores, but the 'instruction_set' of '{}' is {}",
           runtime.name, join(names_of(libraries->entries()), " and "), core.name,
           instructions != nullptr ? set : "not given");
  }
  return library;
}

}  // namespace spillway::inline hw
