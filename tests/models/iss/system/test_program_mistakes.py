"""A program that goes wrong ends in one line, with the address and the symbol."""

import re

import pytest
from bare_metal import build, execute, result_of

AT = r"0x[0-9a-f]{8} "
IN_MAIN = AT + r"\(main(\+0x[0-9a-f]+)?\)"
RECURSION = """
int data[100];
NOINLINE int deeper(int n) { volatile int room[8]; room[0] = n; return deeper(n + 1) + room[0]; }
"""
TICKING = "SYST_RVR = 999, SYST_CSR = 7;"
ON_PROCESS_STACK = "SET(psp, stack + 64); SET(control, 2);"

# Each has the code before main, main's body, and what the line must say.
FAULTS = {
    "read": (
        "",
        "return WORD(0x70000000);",
        "read of the unmapped address 0x70000000, at " + IN_MAIN,
    ),
    "peripheral": ("", "WORD(0x40023800) = 1;", "write to the unmapped address 0x40023800.*periph"),
    "flash": (
        "const int weights[4] = {1};",
        "WORD(weights + 1) = 2;",
        rf"write to {AT}\(weights\+0x4\) in the read-only memory 'flash', at " + IN_MAIN,
    ),
    "jump": ("", "((void (*)(void))0x70000001)();", "fetch from .* 0x70000000, .* at " + IN_MAIN),
    "null call": ("void (*volatile f)(void);", "f();", "0x00000000 .*Thumb bit.* at " + IN_MAIN),
    "undefined": ("", 'ASM("udf 7");', f"unknown instruction at {IN_MAIN}: 0xde07"),
    "breakpoint": ("", 'ASM("bkpt 1");', "breakpoint 0x1 at " + IN_MAIN),
    "fpu": ("volatile float x;", "CPACR = 0; SYNC(); x = x + 1;", "FPU is off, at " + IN_MAIN),
    "unaligned": ("", 'ASM("movs r0, #2; ldm r0, {r0, r1}");', "unaligned access to 0x00000002"),
    "division": ("volatile int x;", "CCR |= 16; return 5 / x;", "division by zero at " + IN_MAIN),
    "recursion": (
        RECURSION,
        "data[0] = deeper(0);",
        r"stack overflowed at .*\(deeper.*into 'data'",
    ),
    "large array": (
        "int data[100]; NOINLINE int big(void) { volatile char room[65300]; return room[0] = 1; }",
        "data[0] = big();",
        "stack overflowed at .*big.*into 'data'",
    ),
    "thread's stack": (
        RECURSION + "uint64_t stack[64];",
        ON_PROCESS_STACK + "data[0] = deeper(0);",
        r"stack overflowed at .*\(deeper.*grew to 5\d\d B",
    ),
    "start of RAM": ("", 'ASM("1: push {r0-r7}; b 1b");', IN_MAIN + ".*the stack overflowed"),
    "masked svc": ("", 'ASM("cpsid i; svc 0");', f"SVC at {IN_MAIN} while"),
    "no vector": (
        "",
        "ISER = 1 << 9; VTOR = 0x70000000; STIR = 9; SYNC();",
        "interrupt 9 was taken",
    ),
    "bad return": (
        'NAKED void on_svc(void) { ASM("mvn lr, #10; bx lr"); }',
        'ASM("svc 0");',
        r"on_svc.*0xfffffff5 is no EXC_RETURN",
    ),
    "unprivileged": ("", "SET(control, 1); return VTOR;", "unprivileged read of .* 0xe000ed08"),
    "reset": ("", "AIRCR = 0x05FA0004; for (;;) {}", "asked for a reset.*" + IN_MAIN),
    "host pointer": ("", "host(4, (void *)0x70000000);", IN_MAIN + " points to .* 0x70000000"),
    "host call": ("", "host(0x99, 0);", "unknown semihosting call 0x99 at " + IN_MAIN),
    "spinning handler": (
        "",
        'SHCSR = 1 << 18; ASM("udf 7");',
        IN_MAIN + ".*handler did not return",
    ),
}
LOOPS = {
    "branch": ("", "for (;;) {}", "endless loop at " + IN_MAIN),
    "flag": ("volatile int a, b;", "while (!a) b = 5;", "endless loop at " + IN_MAIN),
    "masked tick": ("", TICKING + 'ASM("cpsid i"); for (;;) {}', "endless loop at " + IN_MAIN),
    "default handler": ("", TICKING + "for (;;) {}", r"\(unexpected\), in the handler of SysTick"),
    "wfi": ("", 'ASM("wfi");', "endless sleep at " + IN_MAIN),
    "wfe": ("", TICKING + 'ASM("cpsid i; wfe");', "endless sleep at " + IN_MAIN),
}


@pytest.mark.parametrize("name", [*FAULTS, *LOOPS])
def test_a_mistake_is_named(tmp_path, name):
    before, body, line = (FAULTS | LOOPS)[name]
    result = result_of(build(tmp_path, f'{before}\nint main(void) {{ host(4, "hi"); {body} }}'))
    assert result["failure"]["kind"] == ("fault" if name in FAULTS else "endless_loop")
    assert re.search(line, result["failure"]["message"]), result["failure"]
    assert result["iss"]["output"] == "hi"
    assert result["iss"]["instructions"] < 30_000
    assert sum(f["self_cycles"] for f in result["iss"]["functions"]) == result["iss"]["cycles"]


def test_a_loop_that_counts_ends_at_the_limit(tmp_path):
    elf = build(tmp_path, "volatile int n; int main(void) { while (++n < 50000) {} }")
    done = execute(elf, "--max-instructions", 100_000)
    assert done.returncode == 1
    assert re.search("no exit after 100,000 instructions.*" + IN_MAIN, done.stdout.split("\n")[0])
    assert execute(elf).returncode == 0


def test_loops_that_only_seem_to_change_nothing_run_to_their_ends(tmp_path):
    source = """
    volatile int ticked, count = 50000;
    void on_systick(void) { ticked = 1; }
    int main(void) {
      SYST_RVR = 99999, SYST_CSR = 5;
      while (!(SYST_CSR >> 16)) {}
      SYST_CSR = 7;
      while (!ticked) {}
      SYST_CSR = 0;
      /* The registers are the same after each round, and only memory differs. */
      __asm__ volatile("1: ldr r0, [%0]; subs r0, #1; str r0, [%0]; mov r0, #0; bne 1b"
                       :: "r"(&count) : "r0", "cc", "memory");
      return count;
    }"""
    assert result_of(build(tmp_path, source))["iss"]["exit_code"] == 0


def test_a_hard_fault_handler_runs_only_on_request(tmp_path):
    source = """
    void on_hard_fault(void) {
      const uint32_t status[] = {0x20026, !(HFSR == 1 << 30 && CFSR == 0x8200)};
      host(0x20, status);
    }
    int main(void) { return WORD(0x70000000); }"""
    elf = build(tmp_path, source)
    assert result_of(elf)["failure"]["kind"] == "fault"
    handled = result_of(elf, "--handle-faults")
    assert handled["iss"]["exit_code"] == 0
    assert any("HardFault handler: read of the unmapped" in line for line in handled["notices"])
