"""The sarif format. `./dev sarif` fetches the schema, and runs the test that needs it."""
import json
import os
from pathlib import Path

import jsonschema
import pytest

from harness import leakscan
from profiles import AWKWARD_NAMES, Profile

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"


def leak_through(*places, **members):
    """A place is a module and a file, innermost first. Its line is its position, from 1."""
    profile = Profile(modules=[], **members)
    stack = profile.data["stacks"][profile.stack([], direct=[8, 1])]
    for line, (module, file) in enumerate(places, 1):
        stack["frames"].append(profile.add("frames", {
            "module": profile.add("modules", {"path": module}), "offset": "0x10",
            "symbols": [{"function": f"f{line}", "file": file, "line": line}] if file else []}))
    return profile


def run_of(profile, folder, *arguments):
    (run,) = json.loads(profile.show(folder, "--format", "sarif", *arguments))["runs"]
    return run


@pytest.mark.parametrize("places, root, uri, line", [
    ([(LIBC, "./string/strdup.c"), ("/a", "/p/src/a.c")], "/p/", "src/a.c", 2),
    ([("/a", "/usr/bin/../lib/gcc/../../include/c++/12/vector"), ("/a", "/p/out/../a.c")],
     "/p/", "a.c", 2),
    ([("/opt/libx.so", "/project/x.c"), ("/a", "/p/a.c"), ("/a", "/p/main.c")], "/p/", "a.c", 2),
    ([("/usr/lib/libmine.so", "/p/mine.c"), ("/a", "/p/a.c")], "/p/", "mine.c", 1),
    ([("/a", "../src/./a.c")], "/p/", "src/a.c", 1),
    ([("/a", "/p/a b#?%:\n\u00e9\ufffde9.c")], "/p/", "a%20b%23%3F%25%3A%0A%C3%A9%E9.c", 1),
    ([("/a", "/ran/here/src/a.c")], "/ran/here/", "src/a.c", 1),
    ([("/a", "/else where/lib/a.c"), ("/a", "/else where/lib2/b.c")],
     "/else%20where/", "lib/a.c", 1),
    ([(LIBC, ""), ("/p/out/stripped", "")], "/p/", "out/stripped", None)])
def test_a_result_lies_on_the_users_own_frame(tmp_path, places, root, uri, line):
    run = run_of(leak_through(*places, directory="/ran/here"), tmp_path, "--source-root", "/p/")
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == f"file://{root}"
    assert location["artifactLocation"] == {"uri": uri, "uriBaseId": "SRCROOT"}
    assert location.get("region", {}).get("startLine") == line


def test_the_root_is_the_working_directory(tmp_path):
    path = leak_through(("/a", f"{tmp_path}/src/a.c")).save(tmp_path)
    assert '"src/a.c"' in leakscan("report", path, "--format", "sarif", cwd=tmp_path).stdout


def test_fingerprints_are_distinct_and_survive_moved_lines_and_other_sizes(tmp_path):
    def fingerprints(shift, sizes):
        profile = Profile()
        for (function, line), size in zip([("f", 1), ("f", 2), ("g", 3)], sizes):
            profile.stack(f"main:9 {function}:{line + shift}", direct=[size, 1])
        return {result["locations"][0]["physicalLocation"]["region"]["startLine"] - shift:
                result["partialFingerprints"]["leakscanStack/v1"]
                for result in run_of(profile, tmp_path)["results"]}

    before = fingerprints(0, [1, 2, 3])
    assert len(set(before.values())) == 3 and fingerprints(40, [9, 8, 7]) == before


def test_github_gets_a_flow_a_fingerprint_and_always_a_file(tmp_path):
    profile = leak_through((LIBC, "./string/strdup.c"), ("/a", "/p/a.c"), ("/a", "/p/main.c"),
                           (LIBC, ""), program="/p/out/app")
    profile.add("stacks", {"frames": [profile.add("frames", {"offset": "0x99"})], "direct": [1, 1]})
    known, generated = run_of(profile, tmp_path, "--source-root", "/p")["results"]
    steps = known["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [step["location"]["physicalLocation"]["artifactLocation"]["uri"]
            for step in steps] == ["main.c", "a.c"]
    assert len(set(known["partialFingerprints"].values())) == 1
    assert "primaryLocationLineHash" in known["partialFingerprints"]
    assert generated["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "out/app"


def test_results_beyond_githubs_limit_are_only_counted(tmp_path):
    profile = Profile(stacks=[{"direct": [size, 1]} for size in range(1, 25003)])
    run = run_of(profile, tmp_path)
    assert (len(run["results"]), run["results"][-1]["properties"]["bytes"]) == (25000, 3)
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert "25000 of 25002" in notice["message"]["text"]


def test_an_incomplete_check_is_no_success(tmp_path):
    assert run_of(Profile(), tmp_path)["invocations"][0]["executionSuccessful"]
    (invocation,) = run_of(Profile(problems=["no [proc](x) {0}"]), tmp_path)["invocations"]
    assert not invocation["executionSuccessful"]
    assert invocation["toolExecutionNotifications"][0]["message"]["text"].endswith(
        "no \\[proc\\](x) {{0}}")


def test_a_difference_has_results_only_for_what_grew(tmp_path):
    old = leak_through(("/a", "/p/a.c")).save(tmp_path).rename(tmp_path / "old.json")
    new = Profile().save(tmp_path)
    assert [len(json.loads(leakscan("diff", *pair, "--format=sarif").stdout)["runs"][0]["results"])
            for pair in [(old, new), (new, old)]] == [0, 1]


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="`./dev sarif` runs this")
def test_valid_against_the_schema(tmp_path):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    validator = jsonschema.validators.validator_for(schema)(
        schema, format_checker=jsonschema.FormatChecker())
    awkward = Profile(problems=["one", "two"])
    awkward.stack([f"{name}:0" for name in AWKWARD_NAMES], direct=[8, 1], held=[8, 1], cut=True)
    awkward.stack([], indirect=[8, 1])
    awkward.add("stacks", {"direct": [0, 1]})
    awkward.add("stacks", {"frames": [awkward.add("frames", {})], "direct": [1, 1]})
    for profile in (Profile(), awkward, leak_through((LIBC, ""), ("/a", ""), ("/a", "/p/a.c")),
                    leak_through((LIBC, ""))):
        document = json.loads(profile.show(tmp_path, "--format", "sarif"))
        validator.validate(document)
    document["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(document)
