"""`calibrate` reads the profile that compiled firmware prints."""

import pytest

import firmware
from program import error, report

NETWORK = """
version: 1
dtype: int8
inputs: {input: [1, 8, 16, 16]}
layers:
  - {op: conv, channels: 8, kernel: 1}
  - {op: depthwise_conv, kernel: 3}
"""
FLAGS = "net.yaml -p stm32f446 --runtime spillway"


def run_of(conv, depthwise, total=None, flags=FLAGS, copier="none"):
    records = [
        f"begin on board, copies by {copier}: {flags};",
        f"layer   0 {conv:12.3f} us conv; first",
        f"layer   1 {depthwise:12.3f} us depthwise_conv; second",
        f"total     {total or conv + depthwise:12.3f} us in 2 layers;",
    ]
    return [f"spillway-profile: {record}" for record in records]


@pytest.fixture
def log(write, tmp_path):
    write("net.yaml", NETWORK)

    def saved(lines):
        (tmp_path / "board.log").write_bytes("\r\n".join(lines).encode("latin-1"))
        return tmp_path / "board.log"

    return saved


def measured(result):
    return [round(row["measured_s"] * 1e6, 3) for row in result["measurements"]]


def test_a_messy_log_gives_its_median_run_and_the_time_of_each_type(log):
    lines = [
        "\xff\x00boot: ok",
        *run_of(900, 900)[:2],
        *run_of(300, 500),
        *run_of(31, 500, total=810),  # A digit is lost.
        *run_of(310, 510)[:2],
        "wifi: connected",
        *run_of(310, 510)[2:],
        *run_of(390, 590),
        run_of(1, 1)[0][:40],
    ]
    result = report("calibrate", log(f"\x1b[0;32m[12:00:01] {line}\x1b[0m" for line in lines))
    assert measured(result) == [820, 310, 510]
    assert any("2 runs are left out" in warning for warning in result["warnings"])
    whole, conv, depthwise = (row["before_s"] for row in result["measurements"])
    assert whole == pytest.approx(conv + depthwise)


def test_a_log_that_cannot_be_trusted_is_refused(log):
    assert "no profile in it is whole" in error("calibrate", log(run_of(3, 500, total=800)))
    planned = run_of(300, 500, flags=FLAGS + " --planner-command true")
    assert "line 1: a log may not start a planner" in error("calibrate", log(planned))
    other = [line.replace("us conv", "us softmax") for line in run_of(300, 500)]
    assert "'softmax'" in error("calibrate", log(other))


def test_what_the_example_prints_in_qemu_is_read_with_a_warning(log, write, tmp_path):
    flags = ("-p", "rp2350", "-m", "2K+1M")
    net = firmware.compile_model(write("net.yaml", NETWORK), tmp_path / "net", *flags)
    script, example = net.folder / "qemu/run.sh", net.folder / "profile/net_profile.c"
    printed = firmware.call("sh", script, "m33", example).decode()
    result = report("calibrate", log(printed.splitlines()), "-o", tmp_path / "board.yaml")
    whole, *types = measured(result)
    assert len(types) == 2 and whole == pytest.approx(sum(types), abs=0.01)
    warnings = " ".join(result["warnings"])
    assert "QEMU" in warnings and ("no copy hooks" in warnings) == (net.macro("COPIES") > 0)
    firmware.compile_model(tmp_path / "net.yaml", tmp_path / "net", "-p", tmp_path / "board.yaml")
