"""Semihosting gives a program a console and an exit, and nothing else of the host."""

from bare_metal import PROGRAMS, build, link, result_of


def test_files_and_commands_are_refused(tmp_path):
    (tmp_path / "kept.txt").write_text("ours")
    (tmp_path / "main.c").write_text("""
    #include <errno.h>
    #include <stdio.h>
    #include <time.h>
    #include "board.h"
    int main(void) {
      const uint32_t command[] = {(uint32_t)"touch made.txt", 14};
      const uint32_t names[] = {(uint32_t)"kept.txt", 8, (uint32_t)"made.txt", 8};
      const int is_missing = !fopen("kept.txt", "r") && errno == ENOENT;
      printf("%d %d %d\\n", is_missing, !fopen("made.txt", "w"), remove("kept.txt"));
      printf("%d %d %d %d\\n", host(0x12, command), host(0x0F, names), getchar(), (int)clock());
      fputs("to stderr", stderr);
      return 3;
    }""")
    sources = [tmp_path / "main.c", PROGRAMS / "startup.c"]
    result = result_of(link(tmp_path / "a.elf", sources, "-DWITH_LIBC", "--specs=rdimon.specs"))
    assert result["iss"]["output"] == "1 1 -1\n-1 -1 -1 -1\nto stderr"
    assert result["iss"]["exit_code"] == 3
    assert [path.name for path in tmp_path.glob("*.txt")] == ["kept.txt"]
    for call in ("SYS_OPEN of 'kept.txt'", "SYS_REMOVE", "SYS_RENAME", "SYS_SYSTEM", "SYS_CLOCK"):
        assert any(f"{call} was refused" in line for line in result["notices"])


def test_output_is_text_and_is_cut_at_a_mebibyte(tmp_path):
    source = r"""
    char line[1024];
    int main(void) {
      host(4, "a\tb\r\n\033[2J\377\303\251"), host(3, "!");
      for (int i = 0; i < 1024; ++i) ((volatile char *)line)[i] = 'x';
      const uint32_t block[] = {1, (uint32_t)line, 1024};
      for (int i = 0; i < 1030; ++i) host(5, block);
      host(0x18, (void *)0x20026);
    }"""
    result = result_of(build(tmp_path, source))
    assert result["iss"]["output"].lower() == "a\tb\n\\x1b[2j\\xffé!" + "x" * (2**20 - 13)
    assert result["iss"]["exit_code"] == 0
    assert any("cut short" in line for line in result["notices"])
