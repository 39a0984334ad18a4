"""Compiles models to firmware, and builds and runs it on the host or in QEMU.

    a = firmware.compile_model(path, tmp_path, "-p", "stm32f446", "-m", "8K", name="a")
    b = firmware.compile_model(other_path, tmp_path, name="b")
    build = firmware.Build([a, b], tmp_path)
    [first, second], [only] = build.run([[[x1], [x2]], [[y]]])  # Two runs of a, and one of b.
    first.outputs[0]
    [run], _ = build.run([[[x1]], []], "m55", dma=None)
    run.instructions, run.stack_bytes

Building costs far more than running, so give one `Build` many models, with different names. Their
kernels are then compiled once for each target, and their weights once for all the cores.

The host's build has AddressSanitizer and UBSan. Every run checks the guard bytes round both pools,
and by default a mock DMA poisons each copy's destination, and ends the copies late and out of
order. firmware_driver.c has that side.
"""

import functools
import os
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from program import report

# These are each core's machine in QEMU and its flags, as in a firmware's qemu/run.sh.
CORES = {
    "m4": ("mps2-an386", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"),
    "m7": ("mps2-an500", "-mcpu=cortex-m7", "-mfpu=fpv5-d16"),
    "m33": ("mps2-an505", "-mcpu=cortex-m33", "-mfpu=fpv5-sp-d16"),
    "m55": ("mps3-an547", "-mcpu=cortex-m55"),
}
WARNINGS = (
    *("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wcast-qual"),
    *("-Wdouble-promotion", "-Werror"),
)
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DSANITIZED")
# A late DMA ends a copy only when it is waited for. A random one may end it at any earlier hook.
DMA_KINDS = (None, "late", "random")
DRIVER = Path(__file__).with_name("firmware_driver.c")


def call(*command, cwd=None, timeout=600):
    """The standard output of a command that must succeed."""
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=cwd,
        env=environment,
        timeout=timeout,
    )
    assert done.returncode == 0, (
        " ".join(words) + "\n" + done.stderr.decode(errors="replace")[:6000]
    )
    return done.stdout


@functools.cache
def newlib_headers():
    listed = call("arm-none-eabi-gcc", "-xc", "-M", "-include", "newlib.h", "/dev/null").decode()
    return Path(re.search(r"\S+/newlib\.h", listed)[0]).parent


def compiler_for(target, compiler="gcc"):
    """The start of a command that compiles for "host" or for one of `CORES`."""
    if target == "host":
        return [compiler]
    flags = ["-mthumb", "-mfloat-abi=hard", *CORES[target][1:]]
    if compiler == "gcc":
        return ["arm-none-eabi-gcc", *flags]
    return [
        compiler,
        "--target=arm-none-eabi",
        *flags,
        "-fshort-enums",
        "-munaligned-access",  # Without it, Clang 14 gets the portable kernels.
        f"-isystem{newlib_headers()}",
    ]


def qemu_command(core, program):
    return [
        *("qemu-system-arm", "-machine", CORES[core][0], "-nographic", "-nic", "none"),
        *("-monitor", "none", "-serial", "none", "-icount", "shift=0"),
        *("-semihosting-config", "enable=on,target=native", "-kernel", program),
    ]


@dataclass
class Model:
    folder: Path
    name: str
    report: dict  # What `compile --json` printed.

    @property
    def inputs(self):
        return self.report["model"]["inputs"]

    @property
    def outputs(self):
        return self.report["model"]["outputs"]

    @property
    def sources(self):
        return [self.folder / f"{self.name}.c", self.folder / f"{self.name}_data.c"]

    def macro(self, key):
        """A number of the header, such as that of "FAST_BYTES". It is None if there is none."""
        header = (self.folder / f"{self.name}.h").read_text()
        found = re.search(rf"#define {self.name.upper()}_{key} \(?([-+.e\d]+)", header)
        return found and (int if found[1].lstrip("-").isdigit() else float)(found[1])

    def random_inputs(self, random):
        """The inputs of one run, from a numpy generator."""

        def values(shape, dtype):
            if dtype.kind == "f":
                return random.normal(size=shape).astype(dtype)
            return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)

        return [values(end["shape"], np.dtype(end["dtype"])) for end in self.inputs]

    def real_outputs(self, run):
        """The real numbers that a run's outputs stand for."""
        return [
            (values.astype(np.float32) - (self.macro(f"OUTPUT{index}_ZERO_POINT") or 0))
            * np.float32(self.macro(f"OUTPUT{index}_SCALE") or 1)
            for index, values in enumerate(run.outputs)
        ]

    def stored_input(self, index, values):
        """Floats are quantized if the input is an integer one, with ties to even."""
        end, values = self.inputs[index], np.asarray(values)
        if values.dtype.kind == "f" and (scale := self.macro(f"INPUT{index}_SCALE")):
            steps = np.rint(values.astype(np.float32) / np.float32(scale))
            limits = np.iinfo(end["dtype"])
            values = np.clip(steps + self.macro(f"INPUT{index}_ZERO_POINT"), limits.min, limits.max)
        ordered = values.reshape(end["shape"]).transpose(end["storage_order"])
        return ordered.astype(end["dtype"]).tobytes()

    def declared_output(self, index, stored):
        end = self.outputs[index]
        order = end["storage_order"]
        values = np.frombuffer(stored, end["dtype"]).reshape([end["shape"][axis] for axis in order])
        return values.transpose(np.argsort(order))


def compile_model(model, folder, *flags, name="net", self_test=False):
    """The model must fit. Any number of models may share a folder."""
    more = [] if self_test else ["--no-self-test"]
    result = report("compile", model, "-o", folder, "--name", name, *flags, *more)
    assert result["verdict"] == "pass", result["failures"]
    return Model(Path(folder).resolve(), name, result)


@dataclass
class Run:
    outputs: list  # They have the stored types, and the model's own shapes and order of axes.
    status: int
    instructions: int  # This and the stack are 0 on the host, and include any mock DMA's.
    stack_bytes: int
    copies: int  # The calls of the hook start_copy.


MODEL_TYPE = """
#include "spw_types.h"
typedef struct {
  const char *name;
  int (*init)(void *fast, void *slow);
  void *(*input)(int index);
  const void *(*output)(int index);
  int (*run)(void);
  spw_hooks_t *hooks;
  size_t fast_bytes, slow_bytes, state_bytes;
  int layers, inputs, outputs;
  size_t input_bytes[MAX_ENDS], output_bytes[MAX_ENDS];
  int survives[MAX_ENDS];
} model_t;
extern const model_t models[];
"""


def wrappers_of(model):
    name, net = model.name, f"&test_{model.name}"
    return f"""#include "{model.sources[0]}"
static {name}_t test_{name};
static int init_{name}(void *fast, void *slow) {{ return {name}_init({net}, fast, slow); }}
static void *input_{name}(int index) {{ return {name}_input({net}, index); }}
static const void *output_{name}(int index) {{ return {name}_output({net}, index); }}
static int run_{name}(void) {{ return {name}_run({net}); }}
"""


def entry_of(model):
    def macros(*keys):
        return "".join(f"{model.name.upper()}_{key}, " for key in keys)

    def each(key, ends):
        return "{" + macros(*(key.format(index) for index in range(len(ends)))) + "0}, "

    functions = "".join(f"{verb}_{model.name}, " for verb in ("init", "input", "output", "run"))
    return (
        f'{{"{model.name}", {functions}&test_{model.name}.hooks, '
        + macros("FAST_BYTES", "SLOW_BYTES", "STATE_BYTES", "LAYERS", "INPUTS", "OUTPUTS")
        + each("INPUT{}_BYTES", model.inputs)
        + each("OUTPUT{}_BYTES", model.outputs)
        + each("INPUT{}_SURVIVES", model.inputs)
        + "},\n"
    )


def room_of(model):
    """For its pools and a copy of its inputs, each between guards."""
    sizes = [model.report["firmware"][f"{pool}_bytes"] for pool in ("fast", "slow")]
    return sum(size + 1024 for size in sizes + [end["bytes"] for end in model.inputs])


class Build:
    """Several models in one program. `custom` is C that defines the hook `int custom(...)`."""

    def __init__(self, models, parent_folder, custom=""):
        self.models = list(models)
        assert len({model.name for model in self.models}) == len(self.models)
        self.folder = Path(tempfile.mkdtemp(prefix="build-", dir=parent_folder)).resolve()
        self.built = {}
        most_ends = max(len(ends) for one in self.models for ends in (one.inputs, one.outputs))
        (self.folder / "models.h").write_text(
            f"#define ROOM {max(map(room_of, self.models))}\n#define MAX_ENDS {most_ends + 1}\n"
            f"#define CUSTOM_HOOK {'custom' if custom else 'NULL'}\n"
            f"int custom(void *context, int layer, void *const *operands);{MODEL_TYPE}"
        )
        (self.folder / "code.c").write_text(
            "".join(map(wrappers_of, self.models))
            + f'#include "models.h"\n{custom}\nconst model_t models[] = {{\n'
            + "".join(map(entry_of, self.models))
            + "};\n"
        )
        (self.folder / "data.c").write_text(
            "".join(f'#include "{model.sources[1]}"\n' for model in self.models)
        )

    def made(self, *command):
        """The file that a compiler's command makes. Each is run only once."""
        if command not in self.built:
            output = self.folder / f"made-{len(self.built)}.o"
            call(*command, "-I.", "-I", self.models[0].folder, "-o", output, cwd=self.folder)
            self.built[command] = output
        return self.built[command]

    def code(self, target="host", compiler="gcc", flags=()):
        """The object with the runtime and the kernels. It must compile with no warnings."""
        usual = ["-O1", "-g1", *SANITIZERS] if target == "host" else ["-O2"]
        start = compiler_for(target, compiler)
        return self.made(*start, "-std=c99", *usual, *WARNINGS, *flags, "-c", "code.c")

    def program(self, target="host", compiler="gcc", flags=()):
        code = self.code(target, compiler, flags)
        if target == "host":
            data = self.made(compiler, *SANITIZERS, "-c", "data.c")
            driver = self.made(compiler, *SANITIZERS, "-c", DRIVER)
            return self.made(compiler, *SANITIZERS, code, data, driver, "-lm")
        # What is compiled for the M4 runs on all the cores.
        qemu, for_all = self.models[0].folder / "qemu", [*compiler_for("m4"), "-DSPW_QEMU", "-c"]
        shared = [self.made(*for_all, "-O1", file) for file in (DRIVER, qemu / "startup.c")]
        return self.made(
            *compiler_for(target),
            *("-nostartfiles", "--specs=nosys.specs", "-T", qemu / f"{target}.ld"),
            *(code, self.made(*for_all, "data.c"), *shared, "-lm"),
        )

    def run(
        self, inputs, target="host", compiler="gcc", flags=(), dma="random", seed=0, check=True
    ):
        """`inputs` has a list of runs for each model, and each run is a list of arrays. Each model
        is initialised once. The result has a list of `Run` for each. With `check`, none may fail.
        """
        with (self.folder / "jobs.bin").open("wb") as jobs:
            for number, (model, runs) in enumerate(zip(self.models, inputs, strict=True)):
                jobs.write(struct.pack("<4I", number, DMA_KINDS.index(dma), seed, len(runs)))
                for arrays in runs:
                    assert len(arrays) == len(model.inputs)
                    jobs.writelines(model.stored_input(*one) for one in enumerate(arrays))
        program = self.program(target, compiler, tuple(flags))
        command = [program] if target == "host" else qemu_command(target, program)
        printed, at = call(*command, cwd=self.folder), 0

        def take(size):
            nonlocal at
            at += size
            return printed[at - size : at]

        def next_run(model):
            status, *counts = struct.unpack("<i3I", take(16))
            assert status == 0 or not check, f"{model.name} returns {status}"
            ends = enumerate(model.outputs)
            return Run(
                [model.declared_output(i, take(e["bytes"])) for i, e in ends], status, *counts
            )

        pairs = zip(self.models, inputs, strict=True)
        return [[next_run(model) for _ in runs] for model, runs in pairs]


def tflm_outputs(path, runs, arena=16 << 20):
    """What the real TensorFlow Lite Micro gives for each run's inputs, one run after another."""
    from ai_edge_litert import schema_py_generated as schema
    from tflite_micro.python.tflite_micro import runtime

    content = Path(path).read_bytes()
    interpreter = runtime.Interpreter.from_bytes(content, arena_size=arena)
    count = schema.Model.GetRootAs(content).Subgraphs(0).OutputsLength()
    results = []
    for arrays in runs:
        for index, values in enumerate(arrays):
            interpreter.set_input(values, index)
        interpreter.invoke()
        results.append([interpreter.get_output(index).copy() for index in range(count)])
    return results
