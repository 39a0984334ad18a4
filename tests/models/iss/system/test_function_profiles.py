"""Cycles, calls and stacks, against counts by hand from the Cortex-M4's table."""

import json

from bare_metal import build, execute, result_of


def functions_of(run):
    assert sum(function["self_cycles"] for function in run["functions"]) == run["cycles"]
    return {function["name"]: function for function in run["functions"]}


CALLS = """
NAKED void leaf(void) { ASM("sub sp, #400; add sp, #400; bx lr"); }
NAKED void tail(void) { ASM("b leaf"); }
NAKED void nest(int n) {
  ASM("push {r4, lr}; cbz r0, 1f; subs r0, #1; bl nest; pop {r4, pc}; 1: bl tail; pop {r4, pc}");
}
NAKED int main(void) {
  ASM("push {r4, lr}; movs r0, #4; bl nest; bl leaf; movs r0, #0; pop {r4, pc}");
}
"""


def test_calls_recursion_and_tail_calls(tmp_path):
    run = result_of(build(tmp_path, CALLS))["iss"]
    main, nest, tail, leaf = map(functions_of(run).get, ("main", "nest", "tail", "leaf"))
    assert [function["calls"] for function in (main, nest, tail, leaf)] == [1, 5, 1, 2]
    # Two sums, and a branch that takes 1 cycle and 2 more to refill.
    assert leaf["self_cycles"] == leaf["total_cycles"] == 2 * 5
    assert tail["total_cycles"] == tail["self_cycles"] + 5
    assert nest["total_cycles"] == nest["self_cycles"] + tail["total_cycles"]
    assert main["total_cycles"] == main["self_cycles"] + nest["total_cycles"] + 5
    # The reset handler takes 16 bytes, and six calls take 8 each.
    assert run["stack_bytes"] == 16 + 6 * 8 + 400


def test_the_trace_has_the_calls_nested(tmp_path):
    assert execute(build(tmp_path, CALLS), "--trace", "trace.json").returncode == 0
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    calls = [event for event in events if event.get("cat") == "call"]
    assert [call["name"] for call in calls] == [
        "reset",
        "main",
        *["nest"] * 5,
        "tail",
        "leaf",
        "leaf",
    ]


def test_sleep_skips_to_each_tick_and_the_counters_agree(tmp_path):
    source = """
    volatile uint32_t ticks, times[100];
    void on_systick(void) { times[ticks++] = DWT_CYCCNT; }
    int main(void) {
      DEMCR = 1 << 24, DWT_CTRL = 1;
      SYST_RVR = 999999, SYST_CVR = 0, SYST_CSR = 7;
      while (ticks < 100) ASM("wfi");
      return times[99] - times[9] != 90000000;
    }"""
    run = result_of(build(tmp_path, source))["iss"]
    assert (run["exit_code"], run["exceptions"]) == (0, 100)
    assert 0 < run["cycles"] - 100_000_000 < 2000
    assert run["sleep_cycles"] > 100 * 999_900
    assert run["instructions"] < 3000
    functions = functions_of(run)
    assert functions["on_systick"]["calls"] == 100
    assert functions["main"]["total_cycles"] == functions["main"]["self_cycles"]


def test_entry_return_and_tail_chaining_take_the_tables_cycles(tmp_path):
    source = """
    NAKED void on_line(void) { ASM("bx lr"); }
    NOINLINE uint32_t pend(uint32_t lines) {
      const uint32_t start = DWT_CYCCNT;
      ISPR = lines;
      ASM("nop; dsb; isb");
      return DWT_CYCCNT - start;
    }
    int main(void) {
      DEMCR = 1 << 24, DWT_CTRL = 1, ISER = 3;
      const uint32_t none = pend(0), one = pend(1), two = pend(3);
      return (one - none) * 100 + two - one;
    }"""
    alone, chained = divmod(result_of(build(tmp_path, source))["iss"]["exit_code"], 100)
    # The handler's one instruction takes a cycle.
    assert (alone, chained) == (12 + 1 + 10, 6 + 1)


def test_a_stack_among_the_data_is_no_overflow(tmp_path):
    source = """
    uint64_t stack[64], above[4];
    NAKED void on_svc(void) { ASM("bx lr"); }
    NAKED void use(void) { ASM("sub sp, #200; svc 0; add sp, #200; bx lr"); }
    NAKED void by_move(void *top) {
      ASM("push {r4, lr}; mov r4, sp; mov sp, r0; bl use; mov sp, r4; pop {r4, pc}");
    }
    NAKED void by_control(void *top) {
      ASM("push {r4, lr}; msr psp, r0; movs r0, #2; msr control, r0; bl use;"
          "movs r0, #0; msr control, r0; pop {r4, pc}");
    }
    int main(void) { by_move(stack + 64), by_control(stack + 64); return above[0]; }"""
    run = result_of(build(tmp_path, source))["iss"]
    # An exception's frame has 32 bytes.
    assert (run["exit_code"], run["process_stack_bytes"]) == (0, 200 + 32)


def test_a_stack_that_passes_its_stated_limit_gets_a_note(tmp_path):
    elf = build(tmp_path, CALLS, "-Wl,--defsym=__StackLimit=stack_top-400")
    assert any("64 B below __StackLimit" in line for line in result_of(elf)["notices"])
