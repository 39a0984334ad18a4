// Runs trials in QEMU. A handler enters each by returning from an exception, which sets all of its
// registers at once, and gets control back when it faults.
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "support/files/files.h"
#include "support/processes/process.h"
#include "tests/models/iss/instructions/trial.h"

namespace spillway::iss::trials {
namespace {

constexpr const char* harness = R"c(
typedef unsigned u32;
#define REG(address) (*(volatile u32*)(address))
#define GET(name) ({ u32 x; __asm__ volatile("mrs %0, " #name : "=r"(x)); x; })
#define SET(name, x) __asm__ volatile("msr " #name ", %0" : : "r"(x))
#if __ARM_ARCH >= 8
#define V8(...) __VA_ARGS__
#else
#define V8(...)
#endif

typedef struct {
  u32 r[16], s[32], xpsr, fpscr, other_sp, primask, basepri, control, msplim, psplim, cause, memory;
} Snapshot;
struct { Snapshot start; u32 ccr, wakes, code[32]; } trial;
Snapshot end;
u32 pattern[512], stack[64], input, output;
volatile u32* const window = (u32*)WINDOW;
static const int stacked[] = {0, 1, 2, 3, 12, 14, 15};

static u32 host(u32 call, u32 a, u32 b, u32 c) {
  volatile u32 block[] = {a, b, c};
  register u32 r0 __asm__("r0") = call, r1 __asm__("r1") = (u32)block;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static void record(u32 how, u32 msp, u32 psp) {
  const u32* frame = (u32*)(how & 4 ? psp : msp);
  for (int i = 0; i < 7; ++i) end.r[stacked[i]] = frame[i];
  end.xpsr = frame[7] & ~0x100200U;
  end.r[13] = (u32)frame + 32 + (frame[7] & 0x200 ? 4 : 0);
  end.other_sp = how & 4 ? msp : psp;
  end.primask = GET(primask), end.basepri = GET(basepri);
  end.control = (GET(control) & 1) | (how & 4) >> 1;
  V8(end.psplim = GET(psplim);)
  end.cause = REG(0xe000ed28);
  for (int i = 1; i <= 10; ++i) REG(end.r[13] - 4 * i) = 0;
  u32 hash = 0;
  for (int i = 0; i < 512; ++i) hash = ((hash << 5 | hash >> 27) ^ window[i]) * 0x9e3779b1;
  end.memory = hash;
  host(5, output, (u32)&end, sizeof end);
}

void next(u32 how, u32 msp, u32 psp) {
  if (trial.start.r[13]) record(how, msp, psp);
  if (host(6, input, (u32)&trial, sizeof trial)) host(0x20, 0x20026, 0, 0);
  REG(0xe000ed28) = ~0U;
  REG(0xe000ed14) = trial.ccr;
  REG(0xe000ed04) = trial.wakes ? 1 << 28 : 1 << 27;
  for (int i = 0; i < 512; ++i) window[i] = pattern[i];
  for (int i = 0; i < 32; ++i) if (REG(SLOT + 4 * i) != trial.code[i]) REG(SLOT + 4 * i) = trial.code[i];
  volatile u32* frame = (u32*)trial.start.r[13] - 8;
  for (int i = 0; i < 7; ++i) frame[i] = trial.start.r[stacked[i]];
  frame[7] = trial.start.xpsr;
  V8(SET(psplim, trial.start.psplim);)
  SET(psp, frame);
  SET(primask, trial.start.primask);
  SET(basepri, trial.start.basepri);
  SET(control, trial.start.control & 1);
}

__attribute__((naked)) void handler(void) {
  __asm__("ldr r0, =end + 16; stm r0, {r4-r11}; adds r0, #48; vstm r0, {s0-s31}\n"
          "vmrs r1, fpscr; str r1, [r0, #132]\n"
          V8("mrs r1, msplim; str r1, [r0, #152]; movs r1, #0; msr msplim, r1\n")
          "mov r0, lr; mrs r1, msp; mrs r2, psp; ldr r3, =stack + 256; mov sp, r3; bl next\n"
          "ldr r0, =trial + 16; ldm r0, {r4-r11}; adds r0, #48; vldm r0, {s0-s31}\n"
          "ldr r1, [r0, #132]; vmsr fpscr, r1; ldr r1, [r0, #136]; mov sp, r1\n"
          "mvn lr, #2; bx lr; .ltorg");
}

void reset(void) {
  REG(0xe000ed88) = 15 << 20;
  REG(0xe000ef34) = 0;
  for (u32 at = TRAPS_BEGIN; at < TRAPS_END; at += 4)
    REG(at) = 0xde00de00 | (at * 0x9e3779b1 >> 8 & 0x00ff00ff);
  input = host(1, (u32) "trials", 1, 6);
  output = host(1, (u32) "results", 5, 7);
  host(6, input, (u32)pattern, sizeof pattern);
  __asm__("isb; udf 0");
}

__attribute__((section(".vectors"))) void* const vectors[16] = {stack + 64, reset, [2 ... 15] = handler};
)c";

void run_tool(const std::string& command, const std::string& folder) {
  const Finished finished = run_program(split_command(command), folder, from_seconds(300));
  if (finished.how != Finished::How::succeeded) {
    throw std::runtime_error{fmt::format("`{}` failed: {}", command, finished.errors)};
  }
}

template <class Plain>
std::string_view bytes_at(const Plain* first, std::size_t count) {
  return {reinterpret_cast<const char*>(first), count * sizeof(Plain)};
}

}  // namespace

std::vector<Snapshot> run_in_qemu(const Target& target, const Window& window,
                                  const std::vector<Trial>& trials) {
  const TemporaryFolder folder;
  write_atomically(folder.path() + "/harness.c", harness);
  write_atomically(folder.path() + "/harness.ld",
                   fmt::format("SECTIONS {{ .text {:#x} : {{ *(.vectors) *(.text* .rodata*) }}"
                               " .bss {:#x} : {{ *(.data* .bss*) }} }}",
                               target.code, target.data));
  AtomicFile input{folder.path() + "/trials"};
  input.append(bytes_at(&window, 1));
  input.append(bytes_at(trials.data(), trials.size()));
  input.commit();
  run_tool(fmt::format("arm-none-eabi-gcc -O1 -mcpu={} -mfloat-abi=hard -nostdlib -T harness.ld "
                       "-DWINDOW={}U -DSLOT={}U -DTRAPS_BEGIN={}U -DTRAPS_END={}U harness.c -o elf",
                       target.cpu, target.window(), target.slot(), target.traps_begin(),
                       target.traps_end()),
           folder.path());
  run_tool(fmt::format("qemu-system-arm -machine {} -nographic -nic none -monitor none -serial none"
                       " -semihosting-config enable=on,target=native -kernel elf",
                       target.machine),
           folder.path());
  const std::string output = read_bytes(folder.path() + "/results", Bytes{1 << 30});
  std::vector<Snapshot> results(output.size() / sizeof(Snapshot));
  std::memcpy(static_cast<void*>(results.data()), output.data(), results.size() * sizeof(Snapshot));
  for (Snapshot& result : results) {
    // We do not tell a missing coprocessor from an undefined instruction, nor a fetch that is
    // forbidden from one that finds nothing.
    result.cause = result.cause == 1U << 19 ? 1U << 16 : result.cause == 1U << 8 ? 1 : result.cause;
  }
  return results;
}

}  // namespace spillway::iss::trials
