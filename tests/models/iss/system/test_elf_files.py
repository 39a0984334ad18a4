"""Which ELF files `exec` takes, and where it starts them."""

import struct

import pytest
from bare_metal import build, platform, result_of

import firmware
from program import error

ANSWER = "int main(void) { return 7; }"
NO_START_UP = "volatile float x; int _start(void) { return x + 7.5f; }"


def build_plain(folder, *flags):
    (folder / "plain.c").write_text(NO_START_UP)
    elf = folder / "plain.elf"
    firmware.call("arm-none-eabi-gcc", "-nostdlib", folder / "plain.c", *flags, "-o", elf)
    return elf


def refusal(elf):
    line = error("exec", elf, "-p", platform(elf.parent))
    assert elf.name in line
    return line


def test_a_program_with_no_vector_table_starts_at_its_entry_point(tmp_path):
    flags = firmware.compiler_for("m4")[1:]
    elf = build_plain(tmp_path, *flags, "-Wl,-Ttext=0x100,-Tbss=0x20000000")
    assert result_of(elf)["iss"]["exit_code"] == 7


def test_a_table_with_no_name_is_found_at_the_lowest_address(tmp_path):
    elf = build(tmp_path, ANSWER)
    flags = ("--strip-all", "--rename-section=.isr_vector=.first", "--set-start=0")
    firmware.call("arm-none-eabi-objcopy", *flags, elf)
    run = result_of(elf)["iss"]
    assert run["exit_code"] == 7
    assert [function["name"][:6] for function in run["functions"]] == ["0x0000"] * 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-mcpu=cortex-m55 -mfloat-abi=hard", "built for Helium"),
        ("-mcpu=cortex-m55+nomve -mfloat-abi=hard", "built for ARMv8.1-M"),
        ("-mcpu=cortex-m33+nodsp -mfloat-abi=hard", "built for ARMv8-M, but the core is ARMv7E-M"),
        ("-mcpu=cortex-a9 -mfloat-abi=hard", "built for ARMv7-A"),
        ("-mcpu=cortex-m4 -mfloat-abi=hard -mbig-endian", "big-endian"),
        ("-mcpu=cortex-m4 -c", "object file"),
        (
            "-mcpu=cortex-m4 -mfloat-abi=hard -Wl,-Ttext=0x8000000",
            "outside the platform's memories",
        ),
        (
            "-mcpu=cortex-m4 -mfloat-abi=hard -Wl,-Tbss=0x203ffffe",
            "past the end of the memory 'sram'",
        ),
    ],
)
def test_a_program_for_another_chip_is_refused(tmp_path, flags, cause):
    assert cause in refusal(build_plain(tmp_path, *flags.split()))


def test_other_files_are_refused(tmp_path):
    whole = build(tmp_path, ANSWER).read_bytes()
    wide = b"\x7fELF\x02\x01\x01" + bytes(9) + struct.pack("<HHI", 2, 62, 1) + bytes(40)
    for content, cause in [
        (b"", "not an ELF file"),
        (b":020000040800F2\n", "not an ELF file"),
        (wide, "a program for x86-64"),
        (whole[:18] + struct.pack("<H", 243) + whole[20:], "a program for RISC-V"),
        (whole[:30], "damaged or cut short"),
        (whole[: len(whole) // 2], "damaged or cut short"),
    ]:
        (tmp_path / "bad.elf").write_bytes(content)
        assert cause in refusal(tmp_path / "bad.elf")
