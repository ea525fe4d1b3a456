"""Reading snapshots: any spelling of a good one reads the same, and a bad one gets its cause."""
import copy
import gzip
import json
import random

import pytest

from harness import COMMAND, ROOT, leaked, leakscan, run

SAMPLE = ROOT / "test" / "samples" / "version-1.json"
TEXT = SAMPLE.read_text()
DATA = json.loads(TEXT)
ABSENT = object()


def report(folder, contents, *arguments):
    path = folder / "snapshot.json"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return leakscan("report", path, *arguments)


def changed(place, value):
    data = copy.deepcopy(DATA)
    *path, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    holder = data
    for key in path:
        holder = holder[key]
    if value is ABSENT:
        del holder[last]
    else:
        holder[last] = value
    return data


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.stdout) == (2, "")
    assert cause in outcome.stderr and "snapshot.json: " in outcome.stderr


def test_version_1_stays_readable():
    outcome = leakscan("report", SAMPLE)
    assert (outcome.status, leaked(outcome.stdout)) == (0, (48, 1, 145, 5))
    assert "#1 0x55d0c8e011f4 in grow /src/app/caf\\xe9.h:8" in outcome.stdout


def test_what_is_read_is_written_back_unchanged():
    again = json.loads(leakscan("merge", SAMPLE, "-o", "-").stdout)
    assert again == DATA | {"objects": [], "timeline": []}


def with_unknown_members(value):
    if isinstance(value, list):
        return [with_unknown_members(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {"later": {"version": 9, "stacks": [[None, {"live": 1.5}]]}, "list": [[], {}],
            **{key: with_unknown_members(item) for key, item in value.items()}, "last": None}


@pytest.mark.parametrize("contents", [
    json.dumps(DATA, indent="\t"), json.dumps(DATA, sort_keys=True, separators=(",", ":")),
    json.dumps(dict(reversed(DATA.items())), ensure_ascii=False), "\ufeff" + TEXT,
    TEXT.replace("\n", "\r\n"), TEXT.replace("/", "\\/"), TEXT.replace("[48,1]", "[4.8e1,1.0]"),
    " " * 524280 + TEXT, json.dumps(with_unknown_members(DATA))],
    ids="tabs sorted reversed bom crlf escapes floats chunks unknown".split())
def test_other_spellings_read_as_the_original(tmp_path, contents):
    assert report(tmp_path, contents) == leakscan("report", SAMPLE)


def test_standard_input_is_read():
    assert run(["sh", "-c", 'cat "$1" | "$0" report -', COMMAND, SAMPLE]) == leakscan(
        "report", SAMPLE)


@pytest.mark.parametrize("contents, cause", [
    ("", "empty"), ("leak:foo", "not JSON"), (b"\x7fELF\x02\x01", "not JSON"),
    ("[]", "not a leakscan snapshot"), ("7", "not a leakscan snapshot"),
    ('{"stacks": 1}', "not a leakscan snapshot"), (TEXT + TEXT, "trailing garbage"),
    (TEXT.replace('"pid": 4242', '"pid": ?'), "invalid JSON near byte"),
    (TEXT.encode("utf-16"), "UTF-16"), (gzip.compress(TEXT.encode(), mtime=0), "compressed"),
    ("[" * 100000, "nested too deeply"), ('{"a":' * 100000, "nested too deeply"),
    ('{"a":"' + "x" * (10 << 20), "value is too long"),
    (TEXT.replace('"stacks": [', '"stacks": [' + "{}," * 2000000), "too many items"),
    (TEXT.replace('"objects"', '"stacks": [], "objects"'), "stacks: given twice"),
    ('{"format":"leakscan-snapshot","stacks":{},"version":3}', "version 3, which is newer")],
    ids=range(16))
def test_a_file_that_is_no_snapshot(tmp_path, contents, cause):
    assert_refused(report(tmp_path, contents), cause)


def test_a_truncated_file(tmp_path):
    for length in [1, len(TEXT) - 2, *random.Random(1).sample(range(2, len(TEXT) - 2), 25)]:
        assert_refused(report(tmp_path, TEXT[:length]), "truncated")


def test_a_file_that_is_huge_or_unreadable(tmp_path):
    path = tmp_path / "snapshot.json"
    assert_refused(leakscan("report", path), "No such file")
    with path.open("wb") as file:
        file.truncate(2 << 30)
    assert_refused(leakscan("report", path), "the limit is 1024 MiB")
    path.unlink()
    path.mkdir()
    assert_refused(leakscan("report", path), "Is a directory")


@pytest.mark.parametrize("place, value, cause", [
    ("format", "other", "not a leakscan snapshot"), ("version", 3, "newer"),
    ("version", "1", "version: expected"), ("version", ABSENT, "version: missing"),
    ("stacks", ABSENT, "stacks: missing"), ("complete", "no", "complete: expected"),
    ("program", "a\0b", "program: expected a string"),
    ("modules.0.build_id", "../x", "modules[0]: build_id"),
    ("frames.1.offset", "0x" + "f" * 17, "frames[1].offset: expected"),
    ("frames.1.module", 2, "frames[1].module: index 2 is out of range"),
    ("frames.1.symbols.1.line", -1, "frames[1].symbols[1].line: expected"),
    ("stacks.1.frames.1", 4, "stacks[1].frames[1]: index 4"),
    ("stacks.1.frames.1", 2**32 - 1, "stacks[1].frames[1]: expected an index"),
    ("stacks.1.frames", [0] * 5000, "stacks[1]: too deep"),
    ("stacks.0.live", [1], "stacks[0].live: expected [bytes, blocks]"),
    ("stacks.0.live", [1, 2, 3], "stacks[0].live: expected [bytes, blocks]"),
    ("stacks.0.live", [1.5, 1], "stacks[0].live[0]: expected a whole number"),
    ("stacks.0.live", [2**63, 1], "stacks[0].live[0]: expected a whole number"),
    ("stacks.0.live", [2**60 - 100, 1], "stacks[1].live: too large"),
    ("stacks.0.direct", [-48, 1], "stacks[0].direct: negative"),
    ("areas.0.size", -2**63, "areas[0].size: too large"),
    ("objects.0.stack", ABSENT, "objects[0]: stack is missing"),
    ("roots.0.kind", "other kind", "roots[0].kind: expected"),
    ("roots.2.stack", ABSENT, "roots[2]: stack is missing"),
    ("roots.2.cycle.0", 2, "roots[2].cycle[0]: index 2"),
    ("holders.0.root", ABSENT, "holders[0]: root or stack is missing"),
    ("holders.2.parent", 2, "holders[2]: parent is not an earlier holder"),
    ("timeline.0.stacks.0.stack", ABSENT, "timeline[0]: an item of stacks")],
    ids=lambda value: value if isinstance(value, str) and value.isprintable() else "")
def test_a_bad_member_is_named(tmp_path, place, value, cause):
    assert_refused(report(tmp_path, json.dumps(changed(place, value), sort_keys=True)), cause)


def places(value, prefix=""):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in members:
        yield f"{prefix}{key}", item
        if isinstance(item, (dict, list)):
            yield from places(item, f"{prefix}{key}.")


def test_every_member_has_its_type_checked(tmp_path):
    chance = random.Random(2)
    for place, original in places(DATA):
        wrong = chance.choice([value for value in (None, True, 1, "text", [], {})
                               if type(value) is not type(original)])
        outcome = report(tmp_path, json.dumps(changed(place, wrong)))
        assert outcome.status == 2, (place, wrong)


def test_a_snapshot_marked_incomplete_is_never_clean(tmp_path):
    empty = {"format": "leakscan-snapshot", "version": 1, "complete": False, "stacks": []}
    assert "the check is incomplete" in report(tmp_path, json.dumps(empty)).stdout
