"""Names from debug information as distributions and large builds pack it."""
import lzma
import re
import shutil

import pytest

from debug_files import (addresses_only, calls, expected_inlining, malloc_snapshot, places,
                         shared_by_dwz, tool)
from harness import build


def add_mini_debug_info(binary, damage=lambda packed: packed):
    """As Fedora's find-debuginfo does, it keeps only the functions that are not exported."""
    mini = binary.with_suffix(".mini")
    tool("objcopy", "--only-keep-debug", binary, mini)
    tool("objcopy", "--strip-debug", "--strip-symbol=main", mini)
    mini.write_bytes(damage(lzma.compress(mini.read_bytes())))
    tool("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}", binary)


def names(saved):
    return [record[0].partition("(")[0].strip() for record in places(saved)]


@pytest.mark.parametrize("damage, inner", [
    (lambda packed: packed, "outer"), (lambda packed: packed[:-40], ""),
    (lambda packed: lzma.compress(b"no object file"), "")])
def test_mini_debug_info_adds_to_the_exported_names(tmp_path, damage, inner):
    binary = build("naming/inlined.c", tmp_path, "-rdynamic", link=[])
    saved = addresses_only(tmp_path, binary, calls(binary, "<malloc") + calls(binary, "<outer"))
    add_mini_debug_info(binary, damage)
    assert names(saved) == [inner, "main"]


def pack_with_zstd(path):
    tool("objcopy", "--compress-debug-sections=zstd", path)
    assert "ZSTD" in tool("readelf", "--section-details", path)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_zstd_sections(tmp_path, compiler):
    binary, saved = malloc_snapshot(tmp_path, "-ffunction-sections", "-Wl,--gc-sections",
                                    compiler=compiler)
    pack_with_zstd(binary)
    assert places(saved) == expected_inlining()


def test_a_damaged_zstd_section_leaves_the_function(tmp_path):
    binary, saved = malloc_snapshot(tmp_path)
    pack_with_zstd(binary)
    binary.write_bytes(binary.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"junk"))
    assert re.fullmatch(rf"outer \({binary}\+0x.*", places(saved)[0][0])


@pytest.mark.parametrize("version", [[], ["-5"]])
def test_what_dwz_has_moved_is_found_by_name_or_by_id(tmp_path, version):
    _, saved, shared = shared_by_dwz(tmp_path, *version)
    assert places(saved) == expected_inlining()
    (tmp_path / "elsewhere").mkdir()
    shutil.move(shared, tmp_path / "elsewhere" / "renamed")
    assert places(saved) != expected_inlining()
    assert places(saved, "--debug-dir", tmp_path / "elsewhere") == expected_inlining()


def test_a_shared_file_of_another_build_gives_no_names(tmp_path):
    _, saved, shared = shared_by_dwz(tmp_path, "-5")
    tool("objcopy", f"--dump-section=.debug_sup={tmp_path}/sup", shared, tmp_path / "copy")
    link = (tmp_path / "sup").read_bytes()
    shared.write_bytes(shared.read_bytes().replace(link, link[:-4] + b"junk"))
    assert "innermost" not in str(places(saved))


@pytest.mark.parametrize("compiler, flags, packed", [
    ("clang", "-gsplit-dwarf=single", None), ("clang", "-gsplit-dwarf=single -gdwarf-4", None),
    ("clang", "-gsplit-dwarf=single -gz", None), ("gcc", "-gsplit-dwarf", "a.dwo")])
def test_split_dwarf_that_libdw_does_not_open(tmp_path, monkeypatch, compiler, flags, packed):
    monkeypatch.chdir(tmp_path)
    build("naming/inlined.c", ".", "-c", *flags.split(), link=[], compiler=compiler, name="a.o")
    tool(compiler, "a.o", "-o", "a")
    if packed:
        pack_with_zstd(packed)
    binary = tmp_path / "a"
    saved = addresses_only(tmp_path, binary, calls(binary, "<malloc"))
    assert places(saved, cwd="/") == expected_inlining()
