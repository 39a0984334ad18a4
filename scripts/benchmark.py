"""Times spillway and other tools from PyPI, as whole processes. scripts/benchmark runs this."""

import argparse
import json
import lzma
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SPILLWAY = os.environ.get("SPILLWAY", str(ROOT / "build-benchmark/bin/spillway"))
PEERS = ROOT / "build/peers"
Words = Sequence[str | Path]

SCALE_SIM_CONFIG = """[general]
run_name = benchmark
[architecture_presets]
ArrayHeight = 32
ArrayWidth = 32
IfmapSramSzkB = 64
FilterSramSzkB = 64
OfmapSramSzkB = 64
IfmapOffset = 0
FilterOffset = 10000000
OfmapOffset = 20000000
Dataflow = ws
Bandwidth = 10
ReadRequestBuffer = 32
WriteRequestBuffer = 32
[layout]
IfmapCustomLayout = False
IfmapSRAMBankBandwidth = 10
IfmapSRAMBankNum = 10
IfmapSRAMBankPort = 2
FilterCustomLayout = False
FilterSRAMBankBandwidth = 10
FilterSRAMBankNum = 10
FilterSRAMBankPort = 2
[sparsity]
SparsitySupport = false
[run_presets]
InterfaceBandwidth = CALC
UseRamulatorTrace = False
"""
# SCALE-Sim's command line always writes traces, which would make it look slower than it need be.
SCALE_SIM_SCRIPT = """import sys
from scalesim.scale_sim import scalesim
config, topology, layout, output = sys.argv[1:]
scalesim(save_disk_space=True, verbose=False, config=config, topology=topology, layout=layout
         ).run_scale(top_path=output)
"""
FRAMES_MAIN = """#include "net.h"
SPW_ALIGNED static char fast[NET_FAST_BYTES];
int main(void) {
  net_t net;
  int status = net_init(&net, fast, 0);
  for (int frame = 0; frame < 10; ++frame) status |= net_run(&net);
  return status;
}
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float  # This is the peak memory of the largest process.

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(words: Words, repeats: int = 3) -> Cost:
    """Returns the fastest of several runs.

    The small program `time` starts each run, so that this script's own memory is not counted.
    """
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr.decode()}")
        costs.append(Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000))
    return min(costs)


def user_seconds(words: Words) -> tuple[float, str]:
    """Returns the least user CPU time of three runs, and what the command prints."""
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        done = subprocess.run(words, capture_output=True, text=True, check=True, timeout=600)
        times.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before)
    return min(times), done.stdout


def mobilenet_v1_topology() -> str:
    """Follows SCALE-Sim's own file, where a depthwise layer is one filter over all channels."""
    rows = ["Layer,Height,Width,Filter height,Filter width,Channels,Filters,Stride,"]
    rows.append("Conv1,224,224,3,3,3,32,2,")
    side, channels = 112, 32
    blocks = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5]
    for filters, stride in [*blocks, (1024, 2), (1024, 1)]:
        rows.append(f"Conv{len(rows)},{side},{side},3,3,{channels},1,{stride},")
        side //= stride
        rows.append(f"Conv{len(rows)},{side},{side},1,1,{channels},{filters},1,")
        channels = filters
    return "\n".join(rows) + "\n"


class Benchmark:
    def __init__(self, models: Path, folder: Path) -> None:
        self.models, self.folder = models, folder
        self.mobilenet = models / "mobilenet_v2_quantized_1x3x224x224.tflite"
        self.velas: dict[str, Cost] = {}

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def vela(self, release: str = "3.10") -> Cost:
        if release not in self.velas:
            program = PEERS / ("vela3" if release == "3.10" else "current") / "bin/vela"
            flags = ["--accelerator-config=ethos-u55-128", f"--output-dir={self.folder}"]
            self.velas[release] = measure([program, self.mobilenet, *flags])
        return self.velas[release]

    def sweep(self, text: str, *flags: str) -> Cost:
        output = tempfile.mkdtemp(dir=self.folder)
        return measure([SPILLWAY, "sweep", self.write("sweep.yaml", text), "-o", output, *flags], 1)

    def plan(self) -> None:
        ours = measure([SPILLWAY, "run", self.mobilenet, "-m", "384K+8M"])
        for release in ("3.10", "5.2"):
            compare("plan and simulate MobileNetV2", ours, f"Vela {release}", self.vela(release))

    def analyze(self) -> None:
        words: Words = ["analyze", self.models / "mobilenetv2-int8.onnx", "-m", "64K+8M"]
        theirs = measure([PEERS / "current/bin/tigris", *words])
        compare("analyze MobileNetV2 int8", measure([SPILLWAY, *words]), "TiGrIS", theirs)

    def topology(self) -> None:
        topology = self.write("mobilenet.csv", mobilenet_v1_topology())
        array = "engines.npu={rows: 32, cols: 32, dataflow: ws}"
        ours = measure([SPILLWAY, "run", topology, "-m", "192K+16M", "--set", array])
        config = self.write("scale.cfg", SCALE_SIM_CONFIG)
        layout = self.write("layout.csv", "Layer,\n")
        python = PEERS / "scalesim/bin/python"
        words: Words = [python, "-c", SCALE_SIM_SCRIPT, config, topology, layout, self.folder]
        compare("MobileNetV1 topology", ours, "SCALE-Sim", measure(words, 1))

    def thousand_points(self, settings: str, title: str) -> None:
        ours = self.sweep(
            f"workloads: mobilenetv2-int8\nset: {{{settings}}}\nvary:\n"
            "  pools.fast.size: [64K, 96K, 128K, 192K, 256K, 320K, 384K, 512K, 768K, 1M]\n"
            "  memories.psram.clock: {from: 34 MHz, to: 133 MHz, step: 1 MHz}"
        )
        compare(f"1,000 points, {title}", ours, "Vela 3.10", self.vela())

    def shared_plans(self) -> None:
        self.thousand_points("plan-for: memories.psram.clock=80MHz", "a plan for each size")

    def own_plans(self) -> None:
        self.thousand_points("", "each with its own plan")

    def transformer(self) -> None:
        model = self.folder / "depth_anything.tflite"
        packed = self.models / "depth_anything_v2_small.tflite.xz"
        model.write_bytes(lzma.decompress(packed.read_bytes()))
        ours = measure([SPILLWAY, "run", model, "-p", "genio-720"])
        compare("Depth Anything on genio-720", ours, "Vela 3.10", self.vela())

    def growth(self) -> None:
        def chain(blocks: int, side: int) -> Cost:
            text = (
                f"dtype: int8\ninputs: {{x: [1, 16, {side}, {side}]}}\nlayers:\n"
                f"- {{op: repeat, count: {blocks}, layers: [{{op: depthwise_conv, kernel: 3}},"
                " {op: conv, channels: 16 + index - index // 7 * 7, kernel: 1}]}"
            )
            return measure([SPILLWAY, "run", self.write("chain.yaml", text), "-m", "32K+64M"], 1)

        def points(count: int) -> Cost:
            return self.sweep(
                "workloads: mlperf-ad\nset: {planner: untiled}\n"
                f"vary: {{engines.npu.setup_cycles: {{from: 1, to: {count}, step: 1}}}}"
            )

        small = chain(50, 64)
        grew("100 to 1,000 operators", small, chain(500, 64))
        grew("ten times the input's area", small, chain(50, 202))
        grew("1,000 to 10,000 points", points(1000), points(10_000))

    def workers(self) -> None:
        text = (
            "workloads: mobilenetv2-int8\nvary: {pools.fast.size: {from: 64K, to: 376K, step: 8K}}"
        )
        one, two = (min(self.sweep(text, "-j", jobs) for _ in range(2)) for jobs in "12")
        compare("40 points on two workers", two, "one", one)

    def rates_alone_and_in_qemu(self) -> tuple[float, float]:
        """QEMU's STM32F405 has its memories where the STM32F446 has, so one program suits both."""
        board, net, elf = (self.folder / name for name in ("board", "net", "frames.elf"))
        chip = ["-p", "stm32f446", "--json"]
        subprocess.check_output([SPILLWAY, "compile", "mlperf-vww", "-o", net, "--name=net", *chip])
        startup = subprocess.check_output([SPILLWAY, "exec", "--emit-startup", board, *chip])
        main = self.write("main.c", FRAMES_MAIN)
        sources: Words = [f"-I{net}", *net.glob("*.c"), main, "-lm", "-o", elf]
        subprocess.check_output([*json.loads(startup)["command"], *sources])
        alone, count = user_seconds([f"{SPILLWAY}_alone", elf])
        qemu = ["qemu-system-arm", "-M", "netduinoplus2", "-nographic", "-nic", "none"]
        qemu += ["-monitor", "none", "-serial", "none", "-semihosting", "-kernel"]
        return int(count) / alone, int(count) / user_seconds([*qemu, elf])[0]

    def simulated_core(self) -> None:
        """The difference between one inference and nine leaves out planning and compiling."""
        alone, theirs = self.rates_alone_and_in_qemu()
        rates = {"mlperf-vww on the interpreter alone": alone}
        for chip in (["-p", "stm32f446"], ["-p", "rp2350", "-m", "16K+8M"]):
            words = [SPILLWAY, "run", "mlperf-vww", *chip, "--iss", "--json", "--frames"]
            (one, text), (nine, _) = (user_seconds([*words, frames]) for frames in "19")
            count = 8 * json.loads(text)["iss"]["instructions"]
            rates[f"mlperf-vww {' '.join(chip)} --iss"] = count / (nine - one)
        for work, ours in rates.items():
            cells = [work, f"{ours / 1e6:.0f} million a second"]
            cells += [f"QEMU: {theirs / 1e6:.0f} million", f"{theirs / ours:.1f}x as long"]
            print(f"| {' | '.join(cells)} |", flush=True)

    def large_firmware(self) -> None:
        flags = ["-p", "rp2350", "-m", "256K+8M"]
        words = [SPILLWAY, "run", "mobilenetv2-int8", *flags]
        ours = measure([*words, "--iss"], 1)
        formulas = measure([*words, "--runtime", "spillway"], 1)
        compare("MobileNetV2 on the simulated RP2350", ours, "the formulas", formulas)


def compare(work: str, ours: Cost, peer: str, theirs: Cost) -> None:
    ratio = theirs.seconds / ours.seconds
    verdict = f"{ratio:.1f}x as fast" if ratio >= 1 else f"{1 / ratio:.1f}x as long"
    print(f"| {work} | {ours} | {peer}: {theirs} | {verdict} |", flush=True)


def grew(work: str, small: Cost, large: Cost) -> None:
    factors = f"{large.seconds / small.seconds:.1f}x, {large.megabytes / small.megabytes:.1f}x"
    print(f"| {work} | {large} | from {small} | {factors} |", flush=True)


CASES: dict[str, Callable[[Benchmark], None]] = {
    "plan": Benchmark.plan,
    "analyze": Benchmark.analyze,
    "topology": Benchmark.topology,
    "shared-plans": Benchmark.shared_plans,
    "own-plans": Benchmark.own_plans,
    "transformer": Benchmark.transformer,
    "growth": Benchmark.growth,
    "workers": Benchmark.workers,
    "simulated-core": Benchmark.simulated_core,
    "large-firmware": Benchmark.large_firmware,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("models", type=Path, help="the folder of public models")
    parser.add_argument("--only", nargs="+", choices=list(CASES), default=list(CASES))
    arguments = parser.parse_args()
    print("| work | spillway | beside | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments.models.absolute(), Path(folder))
        for case in arguments.only:
            CASES[case](benchmark)


if __name__ == "__main__":
    main()
