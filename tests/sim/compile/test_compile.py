"""The command `compile`: what it writes, what it refuses, and what it leaves alone."""

import re

import pytest

import firmware
import onnx_files
import user_folder
from onnx_files import node
from program import ROOT, error, report, spillway

CHIP = ("-p", "stm32f446")


@pytest.fixture
def model(tmp_path):
    nodes = [node("Conv", ["x", "w"], ["y"])]
    built = onnx_files.build(nodes, {"x": [1, 3, 12, 12]}, {"w": onnx_files.weights(8, 3, 3, 3)})
    return onnx_files.save(built, tmp_path)


def texts_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_it_predicts_what_run_does_and_says_what_that_assumes(model, tmp_path):
    flags = (model, "--dtype", "int8", "-m", "512+1M")
    compiled = report("compile", *flags, "-o", tmp_path / "net")
    assert (
        compiled["sim"]["latency_s"]
        == report("run", *flags, "--runtime", "spillway")["sim"]["latency_s"]
    )
    assert set(compiled["firmware"]["files"]) == set(texts_in(tmp_path / "net"))
    notes = " ".join(compiled["notices"])
    assert "not drive npu" in notes and "stand-ins" in notes and "--set engines.dma=null" in notes
    without = spillway("compile", *flags, "--set", "engines.dma=null", "-o", tmp_path / "net")
    assert "simulated" in without.stdout and "hooks" not in without.stdout


def test_a_model_that_does_not_fit_writes_nothing(model, tmp_path):
    done = spillway("compile", model, *CHIP, "-m", "64", "-o", tmp_path / "net")
    assert done.returncode == 1 and done.stdout.startswith("FAIL") and "not written" in done.stderr
    assert not (tmp_path / "net").exists()


def test_only_our_runtime_is_compiled_for(model, tmp_path):
    start = ("compile", model, *CHIP, "-o", tmp_path / "net")
    assert "not for tflm-cmsis-nn" in error(*start, "--runtime", "tflm-cmsis-nn")
    assert "not for ideal" in error(*start, "--set", "runtime=ideal")
    report("analyze", model, *CHIP, "--runtime", "ideal", "-o", tmp_path / "plan.json")
    assert "the runtime ideal" in error(*start, "--plan", tmp_path / "plan.json")
    assert not (tmp_path / "net").exists()


def test_the_same_plan_gives_the_same_bytes(model, tmp_path):
    plan = tmp_path / "plan.json"
    for folder in ("first", "second"):
        report("compile", model, "-m", "1K+1M", "-o", tmp_path / folder, "--emit-plan", plan)
    report("compile", model, "--plan", plan, "-o", tmp_path / "saved")
    first, second, saved = (texts_in(tmp_path / name) for name in ("first", "second", "saved"))
    assert first == second
    assert [path for path in first if first[path] != saved[path]] == ["profile/net_profile.c"]


@pytest.mark.parametrize(
    "name",
    ["9lives", "my-net", "a b", "_net", "é", "../net", "n" * 49]
    + ["int", "class", "string", "Math", "int8", "size", "main", "spw", "SPW_run"],
)
def test_a_name_that_would_not_compile_is_refused(name, tmp_path):
    assert "--name" in error("compile", "mlperf-ad", "-o", tmp_path / "net", "--name", name)


@pytest.mark.parametrize("path", ["net.c", "spw_run.h", "cmake/CMakeLists.txt", "qemu"])
def test_a_users_file_is_never_replaced(model, tmp_path, path):
    mine = tmp_path / "net" / path
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    before = user_folder.snapshot(tmp_path)
    assert path in error("compile", model, *CHIP, "-o", tmp_path / "net")
    assert user_folder.snapshot(tmp_path) == before


def test_nor_is_an_input_or_another_model(model, tmp_path):
    start = ("compile", model, *CHIP, "-o", tmp_path / "net")
    assert "this is an input" in error(*start, "--html", model)
    assert "cannot make the folder" in error("compile", model, *CHIP, "-o", model)
    report(*start)
    assert "net_data.c" in error(*start, "--name", "net_data")
    assert "clash" in error(*start, "--name", "NET")


def test_a_folder_keeps_only_the_runtime_that_its_models_use(model, tmp_path):
    def headers(folder):
        return {path.name for path in (tmp_path / folder).glob("spw_*.h")}

    integers, floats = ("--dtype", "int8"), CHIP
    firmware.compile_model(model, tmp_path / "alone", *floats)
    firmware.compile_model(model, tmp_path / "net", *integers, self_test=True)
    firmware.compile_model(model, tmp_path / "net", *integers, name="other")
    assert "spw_conv_s8.h" in headers("net") - headers("alone")
    firmware.compile_model(model, tmp_path / "net", *floats)
    assert "spw_conv_s8.h" in headers("net") and not any((tmp_path / "net/selftest").iterdir())
    firmware.compile_model(model, tmp_path / "net", *floats, name="other")
    assert headers("net") == headers("alone")
    for name in headers("net") - {"spw_release.h"}:
        [source] = (ROOT / "runtime").rglob(name)
        assert (tmp_path / "net" / name).read_text() == source.read_text()


def test_a_model_left_with_an_older_runtime_is_named_and_will_not_build(model, tmp_path):
    old = firmware.compile_model(model, tmp_path / "net", *CHIP, name="old").sources[0]
    old.write_text(re.sub(r"SPW_RELEASE != \w+", "SPW_RELEASE != 1", old.read_text()))
    new = firmware.compile_model(model, tmp_path / "net", *CHIP)
    assert any("'old'" in notice for notice in new.report["notices"])
    with pytest.raises(AssertionError, match="Compile the model old again"):
        firmware.call("gcc", "-fsyntax-only", old)


def test_every_header_of_the_runtime_can_be_recognised_and_copied_flat():
    headers = list((ROOT / "runtime").rglob("*.h"))
    assert len({path.name for path in headers}) == len(headers)
    for path in headers:
        assert path.name.startswith("spw_") and path.name.islower(), path
        assert f"#ifndef {path.stem.upper()}_H" in path.read_text(), path
