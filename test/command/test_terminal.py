"""Stacks on a terminal lead to the user's own line. Piped output keeps every line."""
import os
import pty
import re
import subprocess

import pytest

from harness import BASE_ENV, COMMAND, build, leakscan
from profiles import Profile

QUOTE = "23 | index->emplace(i, std::string(100, 'x'));"


def on_terminal(argv, **env):
    leader, follower = pty.openpty()
    with subprocess.Popen(argv, stdout=follower, stderr=follower, env=BASE_ENV | env):
        os.close(follower)
        text = b""
        with pytest.raises(OSError):  # Reading fails once the other end is closed.
            while True:
                text += os.read(leader, 65536)
    os.close(leader)
    return text.decode().replace("\r\n", "\n")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("containers.cpp", tmp_path_factory.mktemp("terminal"), "-O0")


@pytest.mark.parametrize("way", ["linked", "report"])
def test_the_library_is_folded_and_the_own_line_is_quoted(tmp_path, program, way):
    argv = [program]
    if way == "report":
        leakscan("run", "--save", tmp_path / "saved", "--", program)
        argv = [COMMAND, "report", tmp_path / "saved"]
    record = on_terminal(argv, NO_COLOR="1", LEAKSCAN_REPORT="1").split("\n\n")[1].splitlines()
    last = int(re.fullmatch(r"    #1-(\d) inside the C\+\+ library", record[2])[1])
    assert re.match(rf"    #{last + 1} .*::emplace<", record[3])
    assert re.match(rf"    #{last + 2} \w+ in index_names", record[4])
    assert record[5].strip() == QUOTE and " in main " in record[6] and "#" in record[7]

    lines = on_terminal(argv, LEAKSCAN_REPORT="1").splitlines()
    assert {line.startswith("\x1b[2m") for line in lines if "::emplace<" in line} == {True}
    assert {line.startswith("\x1b[2m") for line in lines if "in index_names" in line} == {False}


def test_what_programs_read_has_every_frame_and_no_more(program):
    piped = leakscan("run", "--", program, env={"LEAKSCAN_OPTIONS": "color=always"}).stderr
    as_lsan = on_terminal([program], LEAKSCAN_REPORT="1", LEAKSCAN_OPTIONS="lsan_wording=1")
    for text in piped, as_lsan:
        assert re.search(r"\n    #2 0x", text) and QUOTE not in text and "inside the" not in text


@pytest.mark.parametrize("source, quote", [
    (b"one\r\n\tp = \x1b[2Jmalloc(8);\r\n", "2 | p = \\x1b[2Jmalloc(8);\n"),
    (b"one\n" + b"x" * 9999, "x" * 200 + "...\n"), (b"one\n", None), (b"\0\n\0\n", None)])
def test_a_quoted_line_is_harmless(tmp_path, source, quote):
    (tmp_path / "a.c").write_bytes(source)
    profile = Profile()
    profile.stack("main:2", live=[8, 1], direct=[8, 1])
    profile.data["frames"][1]["symbols"][0]["file"] = "a.c"
    text = on_terminal([COMMAND, "report", profile.save(tmp_path), "--source-root", tmp_path],
                       NO_COLOR="1")
    assert quote in text if quote else " | " not in text
