"""Names from debug information, on snapshots that hold nothing but addresses."""
import json
import re
import shutil
from pathlib import Path

import pytest

from debug_files import (C_SOURCE, addresses_only, build_id, calls, expected_inlining,
                         malloc_snapshot, places, snapshot, split_debug_file, tool)
from harness import build


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    "-O0", "-O3", "-gdwarf-4", "-flto -fuse-ld=gold", "-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4",
    "-no-pie", "-ffunction-sections -Wl,--gc-sections", "-Wl,--build-id=none",
    "-gz -ffunction-sections -Wl,--gc-sections", "-fuse-ld=lld -Wl,--build-id"])
def test_inlined_functions_have_their_own_lines(tmp_path, monkeypatch, compiler, flags):
    monkeypatch.chdir(tmp_path)
    flags = flags.replace("gold", "lld") if compiler == "clang" else flags
    _, saved = malloc_snapshot(tmp_path, *flags.split(), compiler=compiler)
    assert places(saved) == expected_inlining()


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_every_call_is_placed_where_llvm_places_it(tmp_path, compiler):
    binary = build("naming/scopes.cpp", tmp_path, link=[], compiler=compiler)
    addresses = calls(binary)
    ours = places(addresses_only(tmp_path, binary, addresses))
    theirs = json.loads(tool("llvm-symbolizer", "--output-style=JSON", f"--obj={binary}",
                             *map(hex, addresses)))
    compared = 0
    for mine, answer in zip(ours, theirs, strict=True):
        wanted = [(Path(place["FileName"]).name, place["Line"]) for place in answer["Symbol"]]
        if all(line for _, line in wanted):
            assert [place.rpartition("/")[2] for place in mine] == [f"{f}:{n}" for f, n in wanted]
            compared += len(wanted)
    assert compared > 30
    names = [[place.partition(" /")[0] for place in record] for record in ours]
    assert ["shop::Shelf<long>::stock(int)", "shop::open(int)"] in names
    assert any(record[-1] == "(anonymous namespace)::local(int)" for record in names)


@pytest.mark.parametrize("identity", ["sha1", "none"])
@pytest.mark.parametrize("place", ["inlined.dbg", ".debug/inlined.dbg"])
def test_a_debug_link_is_followed(tmp_path, identity, place):
    binary, saved = malloc_snapshot(tmp_path, f"-Wl,--build-id={identity}")
    split_debug_file(binary, tmp_path / place, link=True)
    assert places(saved) == expected_inlining()


@pytest.mark.parametrize("place", [".build-id/{head}/{tail}.debug", "flat.debug", "any/depth/x"])
def test_a_debug_folder_is_searched_by_build_id(tmp_path, place):
    binary, saved = malloc_snapshot(tmp_path)
    identity = build_id(binary)
    folder = tmp_path / "debug files"
    split_debug_file(binary, folder / place.format(head=identity[:2], tail=identity[2:]))
    (folder / "notes.txt").write_text("not an object file")
    assert re.fullmatch(rf"\({binary}\+0x\w+\) \(BuildId: {identity}\)", places(saved)[0][0])
    assert places(saved, "--debug-dir", folder) == expected_inlining()


def test_an_unstripped_copy_stands_in_for_a_binary_that_is_gone(tmp_path):
    binary, saved = malloc_snapshot(tmp_path)
    (tmp_path / "copies").mkdir()
    shutil.move(binary, tmp_path / "copies" / "renamed")
    assert places(saved, "--debug-dir", tmp_path / "copies") == expected_inlining()


def test_another_build_never_gives_names(tmp_path):
    binary, saved = malloc_snapshot(tmp_path)
    build(C_SOURCE, tmp_path, "-Wl,--build-id=0x0123456789abcdef", link=[])
    assert places(saved, "--debug-dir", tmp_path)[0][0].startswith(f"({binary}+0x")


def test_a_linked_file_with_another_checksum_is_refused(tmp_path):
    binary, saved = malloc_snapshot(tmp_path, "-Wl,--build-id=none")
    split_debug_file(binary, tmp_path / "inlined.dbg", link=True)
    with open(tmp_path / "inlined.dbg", "ab") as changed:
        changed.write(b"\0")
    assert places(saved)[0][0].startswith(f"({binary}+0x")


def test_the_symbol_table_names_a_clone_after_its_function(tmp_path):
    binary, saved = malloc_snapshot(tmp_path, "-g0", compiler="gcc")
    assert "outer.constprop" in tool("nm", binary)
    assert places(saved)[0][0].startswith(f"outer ({binary}+0x")


def test_the_c_library_goes_by_its_public_names(tmp_path):
    libc = Path(tool("cc", "-print-file-name=libc.so.6").strip()).resolve()
    table = tool("nm", "-D", libc)
    names = ["strdup", "fopen", "asprintf"]
    addresses = [int(re.findall(rf"^(\w+) . {name}@@", table, re.M)[0], 16) for name in names]
    assert [record[-1].split()[0]
            for record in places(addresses_only(tmp_path, libc, addresses))] == names


@pytest.mark.parametrize("mangled, plain", [
    ("_ZN4shop4openEi", "shop::open(int)"),
    ("_ZN4shop5shelf5stock17h0123456789abcdefE", "shop::shelf::stock"),
    ("_RNvNtCs1234_4shop5shelf5stock", "shop::shelf::stock"),
    ("_Znot_a_name", "_Znot_a_name"),
    ("i", "i"),
    pytest.param("_Z2000" + "f" * 2000 + "v", "f" * 2000 + "()", id="long"),
])
def test_names_in_a_snapshot_are_demangled(tmp_path, mangled, plain):
    frame = {"offset": "0x10", "symbols": [{"function": mangled, "file": "a.c", "line": 3}]}
    assert places(snapshot(tmp_path, "/gone", "", [frame])) == [[f"{plain} a.c:3"]]
