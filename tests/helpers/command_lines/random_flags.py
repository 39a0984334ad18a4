"""Seeded command lines of right and wrong flags. The flags are those that --help lists."""

import random
import re
import subprocess

MODELS = ["net.yaml", "net.yaml", "net.yaml", "model.onnx"]
OUTPUTS = ["out/a", "out/b", "out/c", "out/d"]
SIZES = ["0", "16", "200", "1K", "64K", "1M"]
SETTINGS = [
    "memories.psram.clock=40MHz",
    "memories.flash.size=256",
    "memories.sram.size=1K",
    "memories.psram=null",
    "memories.psram.part=spare-ram.yaml",
    "memories.extra={kind: sram, base: 0x70000000, size: 4K}",
    "engines.npu=null",
    "engines.dma=null",
    "engines.cpu=null",
    "engines.npu.rows=3",
    "engines.cpu.clock=1MHz",
    "pools.fast.size=512",
    "pools.fast.memory=psram",
    "pools.fast.alignment=1",
    "pools.weights.memory=sram",
    "pools.weights={memory: [sram, flash], split: true}",
    "pools.slow=null",
    "engines.npu.count=2",
    "engines.npu.sparsity=2:4",
    "engines.npu.weight_decoder={ratio: 3, bytes_per_cycle: 1}",
    "imports.backing.size=4M",
    "runtime=tflm-reference",
]
# What each flag may rightly take.
RIGHT = {
    "--input-shape": ["1x4x6x6", "x:1x4x16x5", "x:2x4x8x8", "2x4"],
    "--fix": ["x=1"],
    "--custom": ["conv", "Relu"],
    "--carry": ["x=y"],
    "--stop-at": ["first", "y"],
    "--dtype": ["int4", "int8", "int16", "float16", "float32"],
    "--sparsity": ["2:4", "75%"],
    "--activation-sparsity": ["50%"],
    "--memory": SIZES + ["200+1M", "1K+16", "16K+8M", "896K+1G"],
    "--flash": SIZES,
    "--reserve": ["1K", "32K+128K", "0+1M"],
    "--set": SETTINGS,
    "--plan-for": SETTINGS,
    "--plan": ["plan.json"],
    "--schedule": ["schedule.json"],
    "--planner": ["fused", "staged", "untiled", "vela"],
    "--objective": ["latency", "traffic", "memory", "energy", "throughput"],
    "--max-recompute": ["0%", "10%"],
    "--compress": ["lz4", "none"],
    "--planner-command": ["/bin/cat schedule.json", "/bin/cat", "/bin/false"],
    "--planner-timeout": ["60", "1min"],
    "--path": ["online", "offline"],
    "--state": ["bitmap.txt", "dmesg.txt"],
    "--trials": ["1", "3"],
    "--max-failure-rate": ["1%", "1"],
    "--with": ["other.yaml", "model.onnx"],
    "--input": ["arrays/1.npy", "x=arrays/1.npy"],
    "--save-outputs": ["out/arrays"],
    "--rounding": ["litert", "tflm"],
    "--rtl": ["dma", "npu,psram"],
    "--cc": ["clang", "/bin/false", "/bin/true"],
    "--max-instructions": ["1", "1000000"],
    "--emit-startup": ["out/board"],
    "--waves-window": ["0..1us"],
    "--timeout": ["60", "1min"],
    "--shard": ["0/2", "2/2"],
    "--points": ["0", "0,1"],
    "--relative-to": ["."],
    "--request": ["1M", "43M"],
    "--model": MODELS,
    "--name": ["net", "Other"],
    "--fit": ["memories.flash.clock=20MHz..80MHz"],
    "--from": ["sram", "psram", "flash"],
    "--to": ["sram", "psram", "flash"],
    "--size": ["1", "4", "1K"],
    "--engine": ["cpu", "dma", "npu"],
    "--beside": ["psram:sram", "sram:sram"],
    **dict.fromkeys(["--frames", "--reloads", "--seed", "--jobs", "--loop-cycles"], ["1", "2"]),
    **dict.fromkeys(["--output", "--html", "--trace", "--waves", "--junit", "--markdown"], OUTPUTS),
    **dict.fromkeys(["--emit-graph", "--emit-schedule", "--emit-plan"], OUTPUTS),
}
# Each command's share of the lines, and the words that it may start with.
STARTS = {
    "run": (24, MODELS),
    "analyze": (14, MODELS),
    "inspect": (8, [*MODELS, "topology.csv", "mlperf-kws"]),
    "check": (8, ["net.yaml --plan plan.json", "net.yaml --schedule schedule.json"]),
    "compile": (2, [f"{model} -o out/net" for model in MODELS]),
    "exec": (3, ["--emit-startup out/board", "model.onnx -p stm32f446", ""]),
    "advise": (1.5, MODELS),
    "sweep": (2, ["sweep.yaml -o out/sweep", "suite.yaml --dry-run"]),
    "regress": (1, ["suite.yaml"]),
    "diagnose": (4, ["dmesg.txt", "bitmap.txt dmesg.txt"]),
    "replay": (4, ["trace.csv -p generic-cma", "trace.csv -p genio-720"]),
    "calibrate": (0.5, ["measured.csv -p board.yaml"]),
    "probe": (6, ["--from psram --size 64", "--from flash --to sram --size 4", "--to sram"]),
    "list": (1, ["", "generic"]),
}
WRONG = ["", " ", "0", "-1", "1e99", "nan", "9" * 20, "speed", "zip", "=", "a=", "+", "1K+", ":"]
WRONG += ["..", "1/0", "null", "{", "[]", "{}", "%s{}", "é", "\udcff", "a\nb", "--", "-x", "--nope"]


def says(program, *words):
    return subprocess.run([program, *words], capture_output=True, text=True, check=True).stdout


def flags_of(program, command):
    """Each flag's spellings, the long one last, and whether it takes a value."""
    found = re.findall(r"^  (-\S+)( (?!Excludes|Needs)\S)?", says(program, command, "-h"), re.M)
    return [(names.split(","), bool(value)) for names, value in found if names != "-h,--help"]


def built_ins(program, title):
    section = says(program, "list").split(title + "\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in section.splitlines()]


def command_lines(program, count, seed):
    rng = random.Random(seed)
    flags = {command: flags_of(program, command) for command in STARTS}
    every_flag = [flag for own in flags.values() for flag in own]
    right = RIGHT | {
        "--platform": [*built_ins(program, "Platforms"), "board.yaml", "generic-cma"],
        "--runtime": [*built_ins(program, "Runtimes"), "runtime.yaml"],
    }
    # Right for some flag, and so wrong for most. None is a file that an output might replace.
    harmless = [value for values in right.values() for value in values if "." not in value]
    weight = {"--platform": 6, "--memory": 4, "--set": 5, "--runtime": 2}
    for command in rng.choices(list(STARTS), [share for share, _ in STARTS.values()], k=count):
        words = rng.choice(STARTS[command][1]).split()
        slips = rng.choice([0, 0, 0.15, 0.5])
        for _ in range(rng.randrange(6)):
            own = flags[command] if flags[command] and rng.random() >= slips / 4 else every_flag
            [(names, takes_value)] = rng.choices(own, [weight.get(n[-1], 1) for n, _ in own])
            words.append(rng.choice(names))
            if takes_value:
                value = rng.choice(right.get(names[-1], WRONG))
                if rng.random() < slips and value not in OUTPUTS + ["out/arrays"]:
                    key = value[: value.find("=") + 1]
                    value = rng.choice([key, ""]) + rng.choice(rng.choice([WRONG, harmless]))
                words.append(value)
        if words and rng.random() < slips / 3:
            words[rng.randrange(len(words))] = rng.choice(WRONG)
        yield [command, *words]


def statuses(program, folder, count, seed=0):
    """Runs the lines in a folder that `user_folder` has filled. With no PATH, nothing is built."""
    (folder / "out").mkdir(exist_ok=True)
    environment = {"PATH": str(folder / "out"), "SPILLWAY_CACHE": str(folder / "out/cache")}
    for words in command_lines(program, count, seed):
        done = subprocess.run(
            [program, *words],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
        )
        yield words, done.returncode, done.stderr.decode(errors="replace")
