"""The commands, flags, files and exit statuses."""

import json

import pytest

from program import error, report, spillway

SPILLING = ("mobilenetv2-int8", "-m", "64K+8M", "--planner", "staged")


def latency(*arguments):
    return report("run", *arguments)["sim"]["latency_s"]


def test_the_report_leads_with_the_verdict():
    text = spillway("run", *SPILLING).stdout
    assert text.startswith("PASS  mobilenetv2-int8 fits generic (runtime ideal) and takes ")
    for part in "bottleneck", "floor", "untileable", "spill 6.55 MiB", "psram", "Costliest":
        assert part in text
    # Of 58 stages five are shown, and of 65 layers eight.
    more = len(spillway("run", *SPILLING, "-v").stdout.splitlines()) - len(text.splitlines())
    assert more == 53 + 57


def test_a_failure_gives_both_sizes_the_operator_and_no_plan(tmp_path):
    done = spillway(
        "analyze",
        "mobilenetv2",
        "-m",
        "249K+8M",
        "--planner",
        "staged",
        "-o",
        tmp_path / "plan.json",
    )
    assert done.returncode == 1
    assert done.stdout.startswith("FAIL")
    for part in "'pool' (global_average_pool)", "256,000 B", "254,976 B", "-m 250K+8M":
        assert part in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_huge_model_that_cannot_fit_fails_without_a_plan_being_spelt_out():
    huge = ("run", "mlperf-kws", "--input-shape", "1x1x100000000x10")
    assert report(*huge, "-m", "16K+8M")["verdict"] == "fail"
    result = report(*huge, "-m", "16K+8M", "--planner", "staged")
    needs = {failure["kind"]: failure["needed_bytes"] for failure in result["failures"]}
    tensor = 50_000_000 * 5 * 64
    assert needs == {"fast_arena": tensor + 64, "slow_pool": 2 * tensor}
    flags = (
        "--input-shape",
        "4000x1x2000x10",
        "-m",
        "512+64G",
        "--stop-at",
        "stem",
        "--planner",
        "staged",
    )
    assert "past the limit" in error("run", "mlperf-kws", *flags)


def test_sections_appear_with_their_steps():
    steps = {"model", "plan", "sim"}
    assert steps & set(report("inspect", "mlperf-ad")) == {"model"}
    assert steps & set(report("analyze", "mlperf-ad")) == {"model", "plan"}
    assert steps & set(report("run", "mlperf-ad")) == steps
    assert steps & set(report("run", "mlperf-ad", "-m", "100")) == {"model", "plan"}


def test_pool_flags():
    def pools(*flags):
        found = report("analyze", *flags, "mlperf-ad")["platform"]["pools"]
        return [pool and pool["size_bytes"] >> 10 for pool in found.values()]

    assert pools() == [256, 16384, 16384]
    assert pools("-m", "64K+8M", "-f", "4 mib") == [64, 8192, 4096]
    assert pools("-m", "64K", "-m", "8M") == [64, 8192, 16384]
    assert pools("-m", "2.5M") == [2560, None, 16384]
    assert pools("--set", "memories.psram.size=32MiB") == [256, 32768, 16384]


def test_two_runs_give_identical_output(tmp_path):
    outputs = []
    for name in "first", "second":
        files = [tmp_path / f"{name}.plan", tmp_path / f"{name}.trace"]
        done = spillway("run", *SPILLING, "--json", "-o", files[0], "--trace", files[1])
        outputs.append([done.stdout, *(file.read_text() for file in files)])
    assert outputs[0] == outputs[1]


def test_a_slower_psram_slows_only_a_plan_that_spills():
    slower = ("--set", "memories.psram.clock=40MHz")
    # 14.6 MiB cross it, at 80 MB/s instead of 160.
    assert latency(*SPILLING, *slower) - latency(*SPILLING) > 0.09
    resident = ("mobilenetv2-int8", "-m", "2M")
    assert latency(*resident, *slower) == latency(*resident)


def transactions_in(sim):
    return sum(memory["transactions"] for memory in sim["memories"].values())


@pytest.mark.parametrize(
    "arguments",
    [
        SPILLING,
        ("mlperf-resnet8", "-m", "20K+8M", "--dtype", "float32"),
        ("mlperf-vww", "-m", "40K+8M", "-p", "esp32-s3", "--planner", "fused"),
        ("mlperf-resnet8", "-m", "16K+8M", "-p", "rp2350", "--planner", "fused"),
        ("mlperf-resnet8", "-p", "ra8p1"),
        (
            "mlperf-vww",
            "-p",
            "ra8p1",
            "--runtime",
            "ruhmi-cpu",
            "--set",
            "pools.weights.memory=ospi",
        ),
        ("mlperf-kws", "-p", "esp32-s3", "-m", "1M", "--set", "pools.fast.memory=psram"),
    ],
)
def test_the_default_is_within_two_percent_of_exact(arguments):
    default, exact = (report("run", *arguments, *flags)["sim"] for flags in ([], ["--exact"]))
    assert default["latency_s"] == pytest.approx(exact["latency_s"], rel=0.02)
    assert default["latency_s"] >= default["lower_bound_s"]
    assert transactions_in(default) < transactions_in(exact)


def test_a_plan_for_a_smaller_pool_is_that_pools_plan():
    small = report("analyze", "mlperf-kws", "-m", "4K+1M")["plan"]
    flags = ["-m", "64K+1M", "--plan-for", "pools.fast.size=4K"]
    assert report("analyze", "mlperf-kws", *flags)["plan"] == small


def test_a_part_cannot_pass_for_the_runtime():
    assert "as the runtime is" in error("run", "mlperf-ad", "--set", "engines.ideal={kind: npu}")


def test_a_saved_plan_carries_its_options(tmp_path):
    plan = tmp_path / "plan.json"
    flags = ("-m", "40K+1M", "--input-shape", "input:1x3x96x96", "--dtype", "int8")
    planned = report("run", "mobilenetv2", *flags, "--stop-at", "head", "-o", plan)
    assert report("check", "mobilenetv2", "--plan", plan)["verdict"] == "pass"
    assert report("run", "mobilenetv2", "--plan", plan)["sim"] == planned["sim"]
    for arguments in ("mobilenetv2", "-m", "20K+1M"), ("mobilenetv2", "-p", "rp2350"):
        assert report("run", *arguments, "--plan", plan)["failure"]["kind"] == "invalid_plan"


def test_a_plan_for_another_model_is_invalid(tmp_path):
    report("analyze", "mlperf-kws", "-o", tmp_path / "plan.json")
    for model in "mlperf-ad", "mlperf-resnet8":
        result = report("check", model, "--plan", tmp_path / "plan.json")
        assert result["failure"]["kind"] == "invalid_plan"


def test_a_file_that_is_no_plan_is_bad_input(tmp_path):
    path = tmp_path / "plan.json"
    report("analyze", "mlperf-ad", "-o", path)
    good = path.read_text()
    for text, message in [
        (good[:500], "not valid JSON"),
        (good.replace('"version": 1', '"version": 2'), "version 1, not 2"),
        (
            good.replace('"offset":0', '"offset":-16', 1),
            "buffers[0].offset: expected a whole number",
        ),
        (good.replace("waits_for", "wait_for", 1), "commands[0]: unknown key 'wait_for'"),
        ("[" * 100_000, "nested deeper"),
    ]:
        path.write_text(text)
        assert message in error("check", "mlperf-ad", "--plan", path)


def test_the_trace_spans_the_latency_with_no_overlap_on_a_track(tmp_path):
    result = report("run", *SPILLING, "--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert {"stages", "npu", "dma channel 0", "dma channel 1"} <= set(names.values())
    slices = [event for event in events if event["ph"] == "X"]
    assert len(slices) == result["plan"]["commands"] + result["plan"]["stages"]
    ends = dict.fromkeys(names, 0)
    for event in sorted(slices, key=lambda event: event["ts"]):
        assert round(event["ts"] * 1000) >= ends[event["tid"]]
        ends[event["tid"]] = round((event["ts"] + event["dur"]) * 1000)
    assert max(ends.values()) == pytest.approx(result["sim"]["latency_s"] * 1e9, abs=1)


def test_users_names_stay_text(tmp_path):
    name = '</b>"{}%s\\ é'
    workload = tmp_path / "net.yaml"
    workload.write_text(
        json.dumps({"inputs": {"x": [1, 8]}, "layers": [{"op": "relu", "name": name + "\x1b"}]})
    )
    result = report("run", workload, "--trace", tmp_path / "t.json", "-o", tmp_path / "p.json")
    assert result["model"]["outputs"][0]["name"] == name + "\\x1b"
    assert name + "\\x1b" in [
        event["name"] for event in json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    ]
    assert report("check", workload, "--plan", tmp_path / "p.json")["verdict"] == "pass"


def test_a_listed_built_in_is_a_file_to_start_from(tmp_path):
    for name in "esp32-s3", "mlperf-kws":
        assert name in spillway("list", cwd=tmp_path).stdout
        (tmp_path / f"{name}.YAML").write_text(spillway("list", name).stdout, newline="\r\n")
    copies = (tmp_path / "mlperf-kws.YAML", "-p", tmp_path / "esp32-s3.YAML")
    assert latency(*copies) == latency("mlperf-kws", "-p", "esp32-s3")


def test_platform_files_extend_and_use_files_beside_them(tmp_path):
    (tmp_path / "slow.yaml").write_text("extends: aps6408l\nclock: 40 MHz\n")
    (tmp_path / "base.yaml").write_text("extends: generic\nmemories: {psram: {part: slow.yaml}}\n")
    (tmp_path / "board.yaml").write_text("version: 1\nextends: base.yaml\n")
    expected = latency(*SPILLING, "--set", "memories.psram.clock=40MHz")
    assert latency(*SPILLING, "-p", tmp_path / "board.yaml") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run mlperf-ad -m 25x", "-m: '25x' is not a size"),
        ("run mlperf-ad -m 1K+2K+3K", "-m: give one size"),
        ("run mlperf-ad -f -4M", "-f"),
        ("run mlperf-ad -p rp2350 -m 1M", "--set memories.sram.size="),
        ("run mlperf-ad -p esp32s3", "did you mean 'esp32-s3'?"),
        ("run mlperf-ad --set engines.npu.colz=8", "--set: engines.npu.colz: unknown key"),
        ("run mlperf-ad --planner stagd", "did you mean 'staged'?"),
        ("run mlperf-ad --dtype int32", "converting a model to int32 is not supported"),
        ("run mlperf-ad --dtype int3", "unknown --dtype 'int3'"),
        ("run mlperf-ad --input-shape input:1xx3", "--input-shape: 'input:1xx3'"),
        ("run mlperf-ad --exat", "did you mean '--exact'?"),
        ("run mlperf-ad -m 64 K", "unexpected argument 'K'"),
        ("run mobilenet-v2", "did you mean 'mobilenetv2'?"),
        ("run missing.onnx", "missing.onnx: cannot open the file"),
        ("run mlperf-ad --trace missing/trace.json", "missing/trace.json: cannot write"),
        ("rnu mlperf-ad", "did you mean 'run'?"),
        ("check mlperf-ad", "--plan or --schedule is required"),
        ("run", "MODEL is required"),
        ("", "give a command"),
    ],
)
def test_bad_usage_gets_one_line(arguments, message):
    assert message in error(*arguments.split())


def test_a_misspelt_key_is_named_with_its_line(tmp_path):
    (tmp_path / "board.yaml").write_text(
        "extends: generic\nmemories:\n  psram:\n    sise: 32 MiB\n"
    )
    message = error("run", "mlperf-ad", "-p", tmp_path / "board.yaml")
    assert "board.yaml:4: memories.psram.sise: unknown key 'sise'; did you mean 'size'?" in message


def test_files_that_are_not_models_are_recognised(tmp_path):
    for content, message in [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\xfd7zXZ\0", "unpack it first"),
        (b"", "empty"),
    ]:
        (tmp_path / "model.ONNX").write_bytes(content)
        assert message in error("inspect", tmp_path / "model.ONNX")


def test_an_input_is_never_overwritten(tmp_path):
    workload = tmp_path / "net.yaml"
    workload.write_text("extends: mlperf-ad\n")
    assert "will not be overwritten" in error("analyze", workload, "-o", workload)
    assert workload.read_text() == "extends: mlperf-ad\n"
