"""C from two compilers, with the C library, must print the same on our core as on QEMU's."""

import subprocess

import pytest
from bare_metal import PROGRAMS, link, result_of

import firmware

# These follow from the architecture's rules, so QEMU is not their only judge.
BY_HAND = """\
by priority: AaBbDdCc
nested: BA30abDdC41c
grouped: BbAa
masked: 1AaAa23Bb4CcN5Aa1
moved table: MAa
svc: 1121 fffffff9 0 1
lazy: 3149 ffffffe9 1 0
eager: 3149 ffffffe9 0 0
unprivileged: 0
ticks: 3 0
"""
BUILDS = [
    (core, compiler, level)
    for core in ("m4", "m33", "m7")
    for compiler in ("gcc", "clang")
    for level in (("-O2",) if core == "m7" else ("-O0", "-O2", "-Os"))
]


@pytest.mark.parametrize(
    ("core", "compiler", "level"),
    [pytest.param(*row, marks=[] if row[2] == "-O2" else pytest.mark.slow) for row in BUILDS],
)
def test_the_output_is_that_of_qemu(tmp_path, core, compiler, level):
    names = ("startup", "computing", "exceptions")
    sources = [PROGRAMS / f"{name}.c" for name in names]
    command = firmware.compiler_for(core, compiler)
    firmware.call(*command, level, "-DWITH_LIBC", "-c", *sources, cwd=tmp_path)
    objects = [tmp_path / f"{name}.o" for name in names]
    elf = link(tmp_path / "c.elf", objects, "--specs=rdimon.specs", "-lm", core=core)

    qemu = subprocess.run(
        firmware.qemu_command(core, elf),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert qemu.returncode == 42, qemu.stdout + qemu.stderr
    assert "-42 3.142 6.020000e+23 text\n" + BY_HAND in qemu.stdout
    assert qemu.stdout.endswith("faults: 21\n")
    ours = result_of(elf, core=core)["iss"]
    assert (ours["output"], ours["exit_code"]) == (qemu.stdout, 42)
