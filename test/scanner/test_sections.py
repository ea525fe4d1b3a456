"""The section walker on ELF and Mach-O files, against readelf and llvm-otool."""
import re
import struct
from pathlib import Path

import pytest

from harness import BUILD, leakscan
from image_probe import Description, ask, build_probe, decisions
from images import build_elf, build_fat, build_macho, llvm, output_of

VARIABLES = ["in_data", "in_bss", "in_common", "in_user_section", "large"]
SEGMENT_VARIABLES = ["in_dirty", "in_auth", "in_own_segment", "in_full_name"]
TOTALS = r"^(\d+) byte\(s\) scanned of (\d+) byte\(s\) writable: ([\d.]+)% saved$"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(scope="module")
def probe(folder):
    return build_probe(folder)


@pytest.fixture(scope="module")
def elf(folder):
    return build_elf(folder / "library.so")


@pytest.fixture(scope="module")
def fat(folder):
    return build_fat(folder / "fat")


@pytest.fixture(scope="module")
def macho(fat):
    return Path(f"{fat}.arm64")


def edited(path, tmp_path, *changes):
    """A copy with each (offset, format, value) written into it."""
    data = bytearray(path.read_bytes())
    for offset, form, value in changes:
        struct.pack_into(form, data, offset, value)
    (tmp_path / "edited").write_bytes(data)
    return tmp_path / "edited"


def readelf_sections(path):
    rows = re.findall(r"^ +\[ *[1-9]\d*\] (\S+) +\S+ +(\w{8,}) \w+ (\w+)",
                      output_of("readelf", "-SW", path), re.M)
    return [(name, int(address, 16), int(size, 16)) for name, address, size in rows]


def readelf_programs(path, kind):
    rows = re.findall(rf"^ +{kind} +\w+ (\w+) \w+ \w+ (\w+) (...)",
                      output_of("readelf", "-lW", path), re.M)
    return [(int(address, 16), int(size, 16), flags) for address, size, flags in rows]


def section_header(path, name):
    index = 1 + [row[0] for row in readelf_sections(path)].index(name)
    return struct.unpack_from("<Q", path.read_bytes(), 40)[0] + 64 * index


def program_header(path, kind):
    data = path.read_bytes()
    return next(at for at in range(64, len(data), 56) if data[at:at + 4] == struct.pack("<I", kind))


def named(description):
    return [row for row in description.sections if not row.name.startswith("(")]


@pytest.mark.parametrize("compiler, flags", [
    ("cc", []), ("cc", ["-Wl,-z,now"]), ("cc", ["-Wl,-z,norelro"]), ("cc", ["-fuse-ld=gold"]),
    ("cc", ["-mcmodel=medium"]), ("cc", ["-m32", "-nostdlib"]), ("clang", ["-fuse-ld=lld"]),
    ("clang", ["-fuse-ld=lld", "-nostdlib", "--target=aarch64-linux-gnu"]),
])
def test_elf_agrees_with_readelf(probe, tmp_path, compiler, flags):
    path = build_elf(tmp_path / "library.so", *flags, compiler=compiler)
    found = Description(probe, "file", path)
    assert (sorted((row.name, row.address, row.size) for row in named(found))
            == sorted(readelf_sections(path)))
    assert all(found.scans_variable(name) for name in VARIABLES)
    skipped = {".got", ".got.plt", ".init_array", ".fini_array", ".dynamic", ".tdata", ".tbss"}
    assert not [row for row in found.sections if row.scan and row.name in skipped]
    loads = readelf_programs(path, "LOAD")
    assert (found.start, found.end) == (loads[0][0], loads[-1][0] + loads[-1][1])
    assert found.tls_size == readelf_programs(path, "TLS")[0][1]
    assert found.unwind_header == readelf_programs(path, "GNU_EH_FRAME")[0][0]
    notes = output_of("readelf", "-n", path)
    assert found.build_id == "".join(re.findall(r"Build ID: (\w+)", notes))
    rows = re.findall(r"^ +\d+: (\w+) +(\w+) (FUNC|OBJECT|TLS) .* \d+ (\S+)$",
                      output_of("readelf", "-sW", path), re.M)
    kinds = {"FUNC": "F", "OBJECT": "D", "TLS": "T"}
    assert found.symbols == {name: (kinds[kind], int(address, 16), int(size, 0))
                             for address, size, kind, name in rows}


def test_only_whole_pages_of_relro_are_skipped(probe, elf, tmp_path):
    found = Description(probe, "file", elf)
    assert not found.scans_variable("constants")
    (start, _, _), = readelf_programs(elf, "GNU_RELRO")
    page = (found.symbols["large"][1] + 8192) & -4096
    size_field = program_header(elf, 0x6474e552) + 40
    found = Description(probe, "file", edited(elf, tmp_path, (size_field, "<Q", page + 99 - start)))
    assert (found.scans(page - 1), found.scans(page)) == (False, True)
    assert [row.scan for row in found.sections if row.name == ".bss"] == [False, True]


def test_constants_are_scanned_without_relro(tmp_path):
    scanned, _ = decisions(build_elf(tmp_path / "library.so", "-Wl,-z,norelro"))
    assert ".data.rel.ro" in scanned


def test_bytes_in_no_section_are_scanned(probe, elf, tmp_path):
    path = edited(elf, tmp_path, (section_header(elf, "mine") + 4, "<I", 0))
    found = Description(probe, "file", path)
    assert "mine" not in [row.name for row in found.sections]
    assert found.scans_variable("in_user_section")


def test_sections_need_not_be_listed_in_order(elf, tmp_path):
    data, first, second = elf.read_bytes(), section_header(elf, ".got"), section_header(elf, ".bss")
    path = edited(elf, tmp_path, (first, "64s", data[second:]), (second, "64s", data[first:]))
    assert leakscan("sections", path) == leakscan("sections", elf)


@pytest.mark.parametrize("section, field, form, value, message", [
    (".got.plt", 32, "<Q", 200, "overlap"),
    (".bss", 32, "<Q", 1 << 40, "past the end of its segment"),
    (".data", 16, "<Q", 1 << 40, "exactly one segment"),
    (".data", 24, "<Q", 0, "place in the file"),
    (".data", 8, "<Q", 0x403, "contradicts"),
    (".data", 4, "<I", 6, "contradicts"),
    (".data", 0, "<I", 1 << 30, "table of names"),
])
def test_lying_section_headers_lose_no_root(probe, elf, tmp_path, section, field, form, value,
                                            message):
    path = edited(elf, tmp_path, (section_header(elf, section) + field, form, value))
    found = Description(probe, "file", path)
    assert not named(found)
    assert all(found.scans_variable(name) for name in VARIABLES)
    outcome = leakscan("sections", path)
    assert outcome.status == 2 and message in outcome.stderr


@pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
def test_elf_without_section_headers(probe, tmp_path, hash_style):
    path = build_elf(tmp_path / "library.so", f"-Wl,--hash-style={hash_style}")
    full = Description(probe, "file", path)
    output_of("strip", path)
    exported = Description(probe, "file", path).symbols
    assert "exported" in exported and "in_bss" not in exported
    bare = edited(path, tmp_path, (40, "<Q", 0), (60, "<I", 0))
    for found in Description(probe, "file", bare), Description(probe, "loaded", path):
        assert all(found.scans(full.symbols[name][1]) for name in VARIABLES)
        assert not found.scans(full.symbols["constants"][1])
        assert found.symbols == exported
    assert decisions(bare, "--minimal")[0] == {"(segment)"}


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_rebuilt_file_is_not_the_loaded_one(probe, tmp_path, build_id):
    old, new = (build_elf(tmp_path / name, f"-Wl,--build-id={build_id}", flag)
                for name, flag in (("old", "-O1"), ("new", "-O0")))
    output_of("strip", old, "-o", tmp_path / "stripped")
    assert Description(probe, "loaded", old, tmp_path / "stripped").same_build
    assert not Description(probe, "loaded", old, new).same_build
    if build_id == "none":
        moved = (readelf_programs(old, "GNU_EH_FRAME")[0][0] + 12, "<i", 1)
        assert not Description(probe, "loaded", old, edited(old, tmp_path, moved)).same_build


def otool_sections(path):
    rows = re.findall(r"sectname (\S+)\s+segname (\S+)\s+addr (\w+)\s+size (\w+).*?flags (\w+)",
                      output_of(llvm("llvm-otool"), "-l", path), re.S)
    return [(segment, name, int(address, 16), int(size, 16), int(flags, 16) & 0xff)
            for name, segment, address, size, flags in rows]


def segment_commands(path):
    """The offset of each, by the segment's name."""
    data, at, commands = path.read_bytes(), 32, {}
    for _ in range(struct.unpack_from("<I", data, 16)[0]):
        kind, size, name = struct.unpack_from("<II16s", data, at)
        if kind == 0x19:
            commands[name.rstrip(b"\0").decode()] = at
        at += size
    return commands


@pytest.mark.parametrize("mode", ["file", "loaded"])
@pytest.mark.parametrize("cpu, kind", [
    ("x86_64", ["-dylib"]), ("arm64", ["-dylib"]), ("arm64", ["-execute", "-e", "_exported"]),
])
def test_macho_agrees_with_otool(probe, tmp_path, mode, cpu, kind):
    path = build_macho(tmp_path / "image", cpu, kind)
    found, expected = Description(probe, mode, path, path), otool_sections(path)
    assert [(*row[:4], row.zero_fill, row.thread_local) for row in named(found)] == [
        (*row[:4], row[4] in (0x01, 0x12), row[4] in (0x11, 0x12)) for row in expected]
    assert all(found.scans_variable(name) for name in VARIABLES + SEGMENT_VARIABLES)
    assert not found.scans_variable("constants")
    # Newer linkers have dyld protect that segment.
    protected = "SG_READ_ONLY" in output_of(llvm("llvm-otool"), "-lv", path)
    assert found.scans_variable("in_data_const") != protected
    uuid = re.search(r"uuid (\S+)", output_of(llvm("llvm-otool"), "-l", path))[1]
    assert found.build_id == uuid.replace("-", "").lower()
    assert found.same_build
    places = {row[1]: row[2:4] for row in expected}
    tls_start = places["__thread_data"][0]
    assert found.tls_size == sum(places["__thread_bss"]) - tls_start
    assert found.unwind_header == places["__unwind_info"][0]
    assert found.start == (1 << 32 if "-execute" in kind else 0)
    rows = re.findall(r"^(\w+) (\w) _?(.*)", output_of(llvm("llvm-nm"), path), re.M)
    assert found.symbols == {
        name: ("T", int(address, 16) - tls_start, 0) if name.endswith("$tlv$init")
        else ("F" if letter in "tT" else "D", int(address, 16), 0)
        for address, letter, name in rows if not name.startswith("_mh_")}


def test_macho_decisions(macho):
    scanned, skipped = decisions(macho)
    assert scanned >= {"__data", "__bss", "__common", "__mine", "__objc_data", "__objc_const",
                       "__thread_vars", "__thread_data", "__thread_bss"}
    assert skipped - scanned >= {
        "__text", "__got", "__la_symbol_ptr", "__mod_init_func", "__const", "__objc_classlist",
        "__objc_nlclslist", "__objc_protolist", "__objc_classrefs", "__objc_superrefs",
        "__objc_selrefs", "__objc_ivar", "__objc_imageinfo"}
    assert "__cfstring" in skipped


def test_minimal_keeps_the_plain_data_sections(elf, macho):
    assert decisions(macho, "--minimal")[0] == {"__data", "__bss", "__common"}
    assert decisions(elf, "--minimal")[0] == {".data", ".bss"}


def test_the_marker_keeps_what_scanned_sections_point_to(macho):
    def mark(*mode):
        text = output_of(BUILD / "test/programs/image/image_marking", macho, *mode)
        return [set(re.findall(rf"^{fate} (.*)", text, re.M)) for fate in ("kept", "lost")]

    plain = {"__DATA,__data", "__DATA,__bss", "__DATA,__common", "__DATA_DIRTY,__data",
             "__AUTH,__data"}
    others = {"__DATA,__mine", "__DATA,__objc_data", "__MINE,__cfstring"}
    kept, lost = mark()
    assert kept >= plain | others
    assert lost >= {"__DATA_CONST,__got", "__DATA_CONST,__const", "__DATA_CONST,__cfstring",
                    "__DATA,__la_symbol_ptr", "__DATA,__objc_selrefs", "__DATA,__objc_classrefs"}
    kept, lost = mark("minimal")
    assert kept == plain and lost >= others


def test_a_sealed_segment_is_skipped_but_for_the_runtimes_data(probe, macho, tmp_path):
    commands = segment_commands(macho)
    path = edited(macho, tmp_path, *((commands[name] + 68, "<I", 0x10)
                                     for name in ("__DATA_CONST", "__DATA")))
    scanned = {row.name for row in Description(probe, "file", path).sections
               if row.scan and row.segment in ("__DATA_CONST", "__DATA")}
    assert scanned == {"__objc_const", "__objc_data"}


def test_image_in_the_shared_cache(probe, macho, tmp_path):
    data, distance = macho.read_bytes(), 1 << 24
    changes = [(24, "<I", struct.unpack_from("<I", data, 24)[0] | 1 << 31)]
    commands = segment_commands(macho)
    for number, at in enumerate(commands.values()):
        sections = range(struct.unpack_from("<I", data, at + 64)[0])
        for field in [at + 24] + [at + 72 + 80 * index + 32 for index in sections]:
            address, = struct.unpack_from("<Q", data, field)
            changes.append((field, "<Q", address + number * distance))
    found = Description(probe, "loaded", edited(macho, tmp_path, *changes), macho)
    alone = Description(probe, "file", macho)
    order = list(commands)
    assert found.sections == [
        row._replace(address=row.address + order.index(row.segment) * distance)
        for row in alone.sections]
    assert (found.start, found.end) == (0, *struct.unpack_from("<Q", data, commands["__TEXT"] + 32))
    assert found.symbols["exported"] == alone.symbols["exported"]
    assert not found.same_build


def test_macho_section_outside_its_segment_loses_no_root(probe, macho, tmp_path):
    path = edited(macho, tmp_path, (segment_commands(macho)["__DATA"] + 72 + 40, "<Q", 1 << 40))
    found = Description(probe, "file", path)
    assert all(found.scans_variable(name) for name in VARIABLES)
    outcome = leakscan("sections", path)
    assert outcome.status == 2 and "does not lie in its segment" in outcome.stderr


def test_fat_file_shows_every_slice(fat, tmp_path):
    expected = "\n".join(f"{cpu}:\n" + leakscan("sections", f"{fat}.{cpu}").stdout
                         for cpu in ("x86_64", "arm64"))
    assert leakscan("sections", fat) == (0, expected, "")
    data = fat.read_bytes()
    wide = struct.pack(">II", 0xcafebabf, 2) + b"".join(
        struct.pack(">IIQQII", *struct.unpack_from(">5I", data, at), 0) for at in (8, 28))
    assert leakscan("sections", edited(fat, tmp_path, (0, "72s", wide))) == (0, expected, "")
    outcome = leakscan("sections", edited(fat, tmp_path, (20, ">I", 1 << 30)))
    assert outcome.status == 2 and "slice 1: truncated" in outcome.stderr
    assert "arm64:" in outcome.stdout


def test_object_files(macho, tmp_path):
    scanned, skipped = decisions(f"{macho}.data.o")
    assert scanned >= {"__data", "__mine"} and skipped >= {"__text", "__debug_info"}
    scanned, skipped = decisions(build_elf(tmp_path / "data.o", "-c"))
    assert scanned >= {".bss", "mine"} and skipped >= {".text", ".tbss"}


def test_totals(elf):
    text = leakscan("sections", elf).stdout
    scanned, writable, share = re.match(TOTALS, text.splitlines()[-1]).groups()
    assert int(scanned) == sum(map(int, re.findall(r"(\d+)  scan  ", text)))
    assert int(writable) == sum(size for _, size, flags in readelf_programs(elf, "LOAD")
                                if "W" in flags)
    assert float(share) == pytest.approx(100 - 100 * int(scanned) / int(writable), abs=0.05)


def test_a_name_stays_one_word(elf, tmp_path):
    path = tmp_path / "odd"
    path.write_bytes(elf.read_bytes().replace(b"\0mine\0", b"\0\x1b \n\xff\0"))
    assert r"\x1b\x20\x0a\xff" in decisions(path)[0]


@pytest.mark.parametrize("contents, message", [
    (b"", "not an ELF or Mach-O file"),
    (b"#!/bin/sh\n", "not an ELF or Mach-O file"),
    (b"\xca\xfe\xba\xbe\0\0\0\x3d" + bytes(99), "not an ELF or Mach-O file"),
    (b"\x7fELF\2\1", "truncated"),
    (b"\x7fELF\2\2" + bytes(99), "little-endian"),
    (b"\xfe\xed\xfa\xce" + bytes(99), "little-endian"),
    (None, "No such file"),
], ids=["empty", "script", "java", "short", "big-endian ELF", "big-endian Mach-O", "missing"])
def test_bad_files_are_refused(tmp_path, contents, message):
    if contents is not None:
        (tmp_path / "bad").write_bytes(contents)
    outcome = leakscan("sections", tmp_path / "bad")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr and str(tmp_path / "bad") in outcome.stderr


@pytest.mark.parametrize("kind", ["elf", "macho", "fat"])
def test_damaged_files_are_never_read_out_of_bounds(request, probe, kind):
    assert ask(probe, "damage", request.getfixturevalue(kind), 1) == ""
