#include "sim/study/firmware/image.h"

#include "sim/codegen/c_text.h"
#include "sim/cross/startup.h"
#include "sim/engine/issue/code_fetches.h"

namespace spillway::study {
namespace {

// This is far more than any firmware's code. The linker is given it all, so that code that is too
// large for its memory can still be measured.
constexpr Bytes ample_room{1 << 20};
constexpr Bytes vector_table_alignment{256};
// The start-up code and the harness keep a few words beside the stack.
constexpr Bytes least_data_room{64};
// This is ample even without optimisation.
constexpr Bytes most_data_room{8 << 10};

// What the plan leaves of a memory, above its pools and below what --reserve keeps.
cross::Area room_above_pools(const Platform& platform, int memory, const codegen::Sizes& sizes,
                             Bytes alignment) {
  const MemorySpec& spec = platform.memories[memory];
  Address begin = spec.base;
  for (const auto& [kind, used] : {std::pair{PoolKind::fast, sizes.fast},
                                   {PoolKind::slow, sizes.slow},
                                   {PoolKind::weights, sizes.flash.total()}}) {
    if (used > Bytes{0} && platform.pool(kind).memory == memory) {
      begin = std::max(begin, platform.pool(kind).base + used.count);
    }
  }
  begin = round_up(Bytes{begin}, alignment).count;
  Address end = spec.end();
  for (const Portion& portion : spec.kept) {
    end -= portion.name == "the application" ? portion.size.count : 0;
  }
  return {memory, begin, std::max(begin, end)};
}

Platform grown_for_program(Platform platform) {
  for (const int memory : {sim::code_memory(platform), cross::data_memory(platform)}) {
    if (platform.memories[memory].grows) {
      platform.memories[memory].size += ample_room;
    }
  }
  return platform;
}

// The plan's own copies say whether the firmware is meant to have the hooks.
std::optional<int> dma_of_plan(const Platform& platform, const Plan& plan) {
  for (const Command& command : plan.commands) {
    if (command.kind == CommandKind::copy && platform.engines[command.engine].dma() != nullptr) {
      return command.engine;
    }
  }
  return std::nullopt;
}

std::string address_of_pool(const Platform& platform, PoolKind pool) {
  return fmt::format("{:#x}", platform.has_pool(pool) ? platform.pool(pool).base : 0);
}

void check_addressable(const Platform& platform, std::initializer_list<int> others) {
  std::vector<int> memories{others};
  for (const PoolKind pool : main_pools) {
    if (platform.has_pool(pool)) {
      memories.push_back(platform.pool(pool).memory);
    }
  }
  for (const int index : memories) {
    if (const MemorySpec& memory = platform.memories[index]; memory.end() > Address{1} << 32) {
      reject("--iss: the memory '{}' ends at {:#x}, past the 32 bits of a core's addresses",
             memory.name, memory.end());
    }
  }
}

}  // namespace

Image image_of(const Graph& graph, const Platform& platform, const Plan& plan, int frames,
               const cross::Compiler& compiler) {
  codegen::FirmwareParts parts = codegen::generate_parts(graph, platform, plan);
  Image image{.platform = grown_for_program(platform)};
  image.call_commands = std::move(parts.call_commands);
  image.dma = dma_of_plan(platform, plan);

  const Platform& grown = image.platform;
  cross::Area code =
      room_above_pools(grown, sim::code_memory(platform), parts.sizes, vector_table_alignment);
  cross::Area data = room_above_pools(grown, cross::data_memory(platform), parts.sizes, Bytes{8});
  check_addressable(grown, {code.memory, data.memory});
  if (code.memory == data.memory) {
    const Bytes stack = std::max(platform.runtime.stack, least_data_room);
    data.begin = std::max(data.begin, (data.end - stack.count) / 8 * 8);
    code.end = std::max(code.begin, data.begin);
  }
  // The top of an SRAM can be slower than the rest, and a linker would not put the stack there.
  data.end =
      std::min(data.end, data.begin + std::max(most_data_room, platform.runtime.stack).count);
  image.code_memory = grown.memories[code.memory].name;
  image.stack_memory = grown.memories[data.memory].name;
  image.stack_room = data.size();
  if (data.size() < least_data_room) {
    image.failures.push_back({planner::FailureKind::reservation,
                              fmt::format("the pools leave no room in {} for the firmware's stack",
                                          image.stack_memory)});
    return image;
  }

  std::string symbols;
  std::vector<iss::Segment> arrays;
  Address address = platform.pool(PoolKind::weights).base;
  for (codegen::DataArray& array : parts.arrays) {
    symbols += fmt::format("{} = {:#x};\n", array.symbol, address);
    arrays.push_back({static_cast<uint32_t>(address), std::move(array.bytes)});
    address += std::ssize(arrays.back().bytes);
  }
  std::vector<codegen::File> files = cross::bare_startup_files(
      image.platform, {code.memory, code.begin, code.begin + ample_room.count}, data, image.dma,
      symbols);
  files.insert(files.end(), parts.files.begin(), parts.files.end());
  const codegen::Fields fields{{"fast", address_of_pool(platform, PoolKind::fast)},
                               {"slow", address_of_pool(platform, PoolKind::slow)},
                               {"frames", std::to_string(frames)}};
  files.push_back({"main.c", codegen::filled("iss-main.c", fields)});
  image.program = iss::parse_elf(compiler.build(files));

  std::vector<iss::Segment>& segments = image.program.segments;
  for (const iss::Segment& segment : segments) {
    const Address end = segment.address + std::ssize(segment.bytes);
    image.code = std::max(image.code, Bytes{end - code.begin});
  }
  if (image.code > code.size()) {
    image.failures.push_back(
        {planner::FailureKind::flash,
         fmt::format("the firmware's code takes {}, but the model leaves {} of {}; --set "
                     "runtimes.spillway.code={} plans with that much kept for it",
                     to_exact_string(image.code), to_exact_string(code.size()), image.code_memory,
                     to_flag(round_up(image.code + vector_table_alignment, Bytes{1024}))),
         image.code, code.size()});
  }
  std::ranges::move(arrays, std::back_inserter(segments));
  std::ranges::sort(segments, {}, &iss::Segment::address);
  return image;
}

}  // namespace spillway::study
