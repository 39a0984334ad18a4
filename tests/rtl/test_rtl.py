"""Networks run through the verilated blocks, and through a user's own."""

import os
import re
import shutil
import subprocess

import pytest

from program import ROOT, error, report, spillway

pytestmark = pytest.mark.slow

ALL = ("--rtl", "dma,psram,npu")
SMALL = ("run", "mlperf-kws", "-m", "16K+8M")
SMALL_ARRAY = ("--set", "engines.npu={rows: 4, cols: 4}")


def check_is_exact_and_on_time(model, *flags, blocks=ALL):
    result = report("run", model, *flags, *blocks, "--verify")
    assert result["verify"]["matches"], result["failure"]["message"]
    default = report("run", model, *flags)["sim"]["latency_s"]
    assert result["rtl"]["tlm_latency_s"] == default
    assert result["sim"]["latency_s"] == pytest.approx(default, rel=0.02)
    assert all(block["cycles"] > 0 for block in result["rtl"]["blocks"].values())
    assert len(result["rtl"]["stages"]) == result["plan"]["stages"]
    return result


@pytest.mark.parametrize("model", ["mlperf-kws", "mlperf-resnet8"])
def test_a_built_in_network_with_all_three_blocks(model):
    result = check_is_exact_and_on_time(model, "-m", "16K+8M")
    assert result["rtl"]["array_macs"] == result["plan"]["executed_macs"]
    assert result["rtl"]["requantised"] > 0


@pytest.mark.parametrize("name", ["kws_ref_model.tflite", "pretrainedResnet_quant.tflite"])
def test_a_trained_network_with_all_three_blocks(public_model, name):
    result = check_is_exact_and_on_time(public_model(name), "-m", "16K+8M")
    assert result["rtl"]["array_macs"] == result["plan"]["executed_macs"]
    assert result["rtl"]["requantised"] > 70_000


ODD_LAYERS = """
dtype: DTYPE
inputs: {x: [1, 6, 9, 7]}
layers:
  - {op: conv, channels: 10, kernel: 3, groups: 2, dilation: 2, activation: relu6}
  - {op: depthwise_conv, kernel: 3, multiplier: 2, stride: 2}
  - {op: conv_transpose, channels: 5, kernel: 2, stride: 2}
  - {op: flatten}
  - {op: dense, channels: 7}
"""


@pytest.mark.parametrize(
    "dtype, pools", [("int8", "64K+1M"), ("int8", "1K+1M"), ("uint8", "2K+1M")]
)
def test_odd_layers_in_small_tiles(tmp_path, dtype, pools):
    (tmp_path / "odd.yaml").write_text(ODD_LAYERS.replace("DTYPE", dtype))
    result = check_is_exact_and_on_time(tmp_path / "odd.yaml", "-m", pools, *SMALL_ARRAY)
    # A transposed convolution is timed on the array, but computed beside it.
    assert 0 < result["rtl"]["array_macs"] < result["plan"]["executed_macs"]


@pytest.mark.parametrize("block", ["dma", "psram", "npu"])
def test_each_block_alone_and_with_no_bytes(block):
    result = report(*SMALL, "--rtl", block, "--stream-input")
    assert list(result["rtl"]["blocks"]) == [block] and abs(result["rtl"]["difference"]) < 0.02
    assert "not checked" in spillway(*SMALL, "--rtl", block).stdout


def test_the_example_variant_shows_in_the_latency():
    result = report(
        *SMALL, "-p", ROOT / "rtl/examples/short-bursts.yaml", "--rtl", "dma", "--verify"
    )
    assert result["rtl"]["blocks"]["dma"]["module"] == "short_burst_dma"
    assert result["verify"]["matches"] and result["rtl"]["difference"] > 0.05


@pytest.fixture
def own_block(tmp_path):
    """Flags for a copy of a built-in block's top module, with one thing changed."""

    def make(kind, old, new):
        text = (
            (ROOT / f"rtl/{kind}/{kind}.sv")
            .read_text()
            .replace(f"module {kind}\n", "module mine\n")
        )
        assert old in text
        (tmp_path / "my rtl").mkdir(exist_ok=True)
        (tmp_path / "my rtl/mine.sv").write_text(text.replace(old, new))
        section = "memories" if kind == "psram" else "engines"
        (tmp_path / "my rtl/board.yaml").write_text(
            f"extends: generic\n{section}: {{{kind}: {{rtl: {{module: mine, files: [mine.sv]}}}}}}"
        )
        return [*SMALL, *SMALL_ARRAY, "-p", tmp_path / "my rtl/board.yaml", "--rtl", kind]

    return make


@pytest.mark.parametrize(
    "kind, old, new",
    [
        ("dma", "(r_data_i)", "(r_data_i ^ 1)"),
        ("psram", "<= dq_i", "<= dq_i | 1"),
        ("npu", "bias_q <= in_bias_i", "bias_q <= '0"),
    ],
)
def test_wrong_bytes_from_a_users_block_are_a_mismatch(own_block, kind, old, new):
    assert report(*own_block(kind, old, old), "--verify")["verify"]["matches"]
    assert report(*own_block(kind, old, new), "--verify")["failure"]["kind"] == "mismatch"


@pytest.mark.parametrize(
    "kind, old, new, message",
    [
        ("psram", "<= dq_i", "<= dq_i | 1", "returns a wrong byte at offset"),
        (
            "dma",
            "= write_strobes[writer]",
            "= write_strobes[writer] >> 1 << 1",
            "destination unwritten",
        ),
        ("dma", "= write_addr[writer]", "= write_addr[writer] + 4096", "outside its jobs'"),
    ],
)
def test_wrong_bytes_are_seen_without_verify(own_block, kind, old, new, message):
    failure = report(*own_block(kind, old, new))["failure"]
    assert failure["kind"] == "mismatch" and message in failure["message"]
    assert message in spillway(*own_block(kind, old, new)).stdout


def test_a_controller_that_keeps_time_sees_idle_cycles_and_not_the_verifier(own_block):
    # 12,000 clocks at 80 MHz are 150 us, in which it takes no burst.
    booting = "int age; always_ff @(posedge clk_i) age <= rst_ni ? age + 1 : 0;"
    flags = own_block("psram", "assign can_take =", booting + "assign can_take = age > 12000 &&")
    result = report(*flags)
    late = result["sim"]["latency_s"] - result["rtl"]["tlm_latency_s"]
    # The first weights and their scales come from flash in the meantime.
    assert 140e-6 < late < 155e-6
    assert report(*flags, "--verify")["sim"]["latency_s"] == result["sim"]["latency_s"]
    # With a streamed input, the wait is over before the PSRAM is first used.
    assert abs(report(*flags, "--stream-input")["rtl"]["difference"]) < 0.001


@pytest.mark.parametrize("kind, port", [("dma", "ar_len_o"), ("psram", "ar_len_i")])
def test_a_port_of_another_width_is_refused(own_block, tmp_path, kind, port):
    flags = own_block(kind, f'"{kind}.svh"', '"narrow.svh"')
    header = (ROOT / f"rtl/{kind}/{kind}.svh").read_text()
    header = header.replace(
        '`include "psram_axi.svh"', (ROOT / "rtl/psram/psram_axi.svh").read_text()
    )
    narrow, count = re.subn(rf"\[7:0\](\s+{port})", r"[3:0]\1", header)
    assert count == 1
    (tmp_path / "my rtl/narrow.svh").write_text(narrow)
    assert f"needs a port '{port}' of 8 bits" in error(*flags)


def test_a_change_to_any_file_that_a_block_draws_on_is_seen(own_block, tmp_path):
    flags = own_block("dma", "dma_walker", "dma_walker")
    walker = (ROOT / "rtl/dma/dma_walker.sv").read_text()
    (tmp_path / "my rtl/dma_walker.sv").write_text(walker)
    assert abs(report(*flags)["rtl"]["difference"]) < 0.0002
    (tmp_path / "my rtl/dma_walker.sv").write_text(walker.replace("13'(ChunkBytes)", "13'd32"))
    assert report(*flags)["rtl"]["difference"] > 0.001


LOOP = "int n; always_ff @(posedge clk_i) if (r_valid_i) begin n = 1; while (n[0]) n += 2; end"


@pytest.mark.parametrize(
    "kind, old, new, message",
    [
        ("dma", "assign b_ready_o", "asign b_ready_o =", "does not compile: "),
        ("dma", "r_ready_o = 1'b1", "r_ready_o = 1'b0", "hangs: it has work"),
        ("dma", "endmodule", LOOP + " always @(n) if (n == 2) $stop; endmodule", "never ends"),
        ("dma", "= chunk_src[reader]", "= ~chunk_src[reader] << 12", "where no memory allows it"),
        ("dma", "endmodule", "always @(posedge w_last_o) $finish; endmodule", "$finish"),
        (
            "psram",
            "'(psram_pkg::command_code(Edges, is_write_q))",
            "'(is_write_q ? psram_pkg::command_code(Edges, 1'b1) : 8'd7)",
            "the PSRAM has no command",
        ),
        ("npu", "advance = !out_valid_o || out_ready_i", "advance = 1'b0", "hangs"),
    ],
)
def test_a_broken_block_ends_in_a_clear_error(own_block, kind, old, new, message):
    line = error(*own_block(kind, old, new))
    assert f"the RTL of '{kind}'" in line and message in line


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--rtl dmaa", "did you mean 'dma'?"),
        ("--rtl npu -p stm32f446", "has no part of kind npu"),
        ("--rtl npu --set engines.npu.dataflow=is", "weight-stationary"),
        ("--waves a.fst", "--rtl"),
        ("--rtl dma --waves a.fst --waves-window 2ms..1ms", "must end after it starts"),
        ("--rtl dma --set engines.dma.rtl.module=a --set engines.dma.rtl.files=a.sv", "not there"),
        ("--set engines.cpu.rtl.module=a", "only a part of kind dma, npu or psram"),
    ],
)
def test_bad_flags(flags, message):
    assert message in error("run", "mlperf-kws", *flags.split())


def test_without_verilator_only_rtl_is_refused(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path)}
    assert spillway(*SMALL, "--verify", env=bare).returncode == 0
    done = spillway(*SMALL, *ALL, env=bare)
    assert done.returncode == 2 and "apt install verilator" in done.stderr


def test_waves_cover_the_window_for_every_block(tmp_path):
    waves = tmp_path / "run.fst"
    report(*SMALL, *SMALL_ARRAY, *ALL, "--waves", waves, "--waves-window", "20us..120us")
    if shutil.which("fst2vcd") is None:
        pytest.skip("needs fst2vcd, from GTKWave")
    lines = subprocess.run(["fst2vcd", waves], capture_output=True, text=True).stdout.splitlines()
    times = [int(line[1:]) for line in lines if line.startswith("#")]
    assert times == sorted(times) and len(times) > 10_000
    assert times[1] >= 20e6 and times[-1] <= 120e6
    assert {f"$scope module {name} $end" for name in ("dma", "npu", "psram")} <= set(lines)
    late = ["--waves", tmp_path / "late.fst", "--waves-window", "9s..9.001s"]
    assert "no block is at work" in error(*SMALL, *SMALL_ARRAY, *ALL, *late)


# It dwells for a cycle on each beat whose weights are not all zero.
ZERO_SKIPPER = """
module skipper
`include "npu.svh"
  logic has_waited, is_ready;
  wire may_go = has_waited || in_right_i == '0;
  assign in_ready_o = is_ready && may_go;
  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) has_waited <= 0;
    else has_waited <= in_valid_i && !in_ready_o;
  npu #(.Rows(Rows), .Cols(Cols)) array (
    .in_valid_i(in_valid_i && may_go), .in_ready_o(is_ready), .*);
endmodule
"""


def test_a_block_whose_time_depends_on_its_data_sees_real_bytes(tmp_path):
    (tmp_path / "skipper.sv").write_text(ZERO_SKIPPER)
    (tmp_path / "chip.yaml").write_text(
        "extends: generic\npools: {weights: {memory: sram}}\n"
        "engines: {npu: {rows: 4, cols: 4, rtl: {module: skipper, files: [skipper.sv]}}}\n"
    )
    model = tmp_path / "net.yaml"
    model.write_text(
        "dtype: int8\ninputs: {x: 1x32x8x8}\nlayers: [{op: conv, channels: 8, kernel: 3}]\n"
    )
    flags = ("run", model, "-p", tmp_path / "chip.yaml", "-m", "64K", "--rtl", "npu")
    plain, checked, twice = (report(*flags, *more) for more in ([], ["--verify"], ["--frames", 2]))
    assert plain["sim"]["latency_s"] == checked["sim"]["latency_s"] == twice["sim"]["latency_s"]
    assert plain["sim"]["latency_s"] > 1.7 * plain["rtl"]["tlm_latency_s"]
    assert twice["verdict"] == "pass" and "verify" not in plain
