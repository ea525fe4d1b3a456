"""The command, checked by leakscan."""
import pytest

from harness import CLEAN, COMMAND, RUNTIME, build, leakscan

VIEWS = ["leaks", "sites", "lines", "tree", "timeline", "holders", "regions"]
FORMATS = ["json", "sarif", "suppressions", "html", "massif", "callgrind", "pprof", "folded"]


@pytest.fixture(scope="module", name="folder")
def folder_with_snapshots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    build("demo.c", folder)
    for name, naming in (("named", 1), ("unnamed", 0)):
        leakscan("run", "--profile", "--save", name, "./demo", cwd=folder,
                 env={"LEAKSCAN_OPTIONS": f"symbolize={naming}"})
    (folder / "cut").write_bytes((folder / "named").read_bytes()[:1000])
    return folder


@pytest.mark.parametrize("arguments, status", [
    *((f"report named --view {view}", 0) for view in VIEWS),
    *((f"report named --format {name} -o {name}", 0) for name in FORMATS),
    ("report unnamed", 0), ("diff unnamed named", 0), ("merge named unnamed -o sum", 0),
    (f"sections {RUNTIME}", 0), ("run true", 0), ("report cut", 2), ("--help", 0)],
    ids=lambda value: str(value).replace(str(RUNTIME), "runtime"))
def test_the_command_leaks_nothing(folder, arguments, status):
    outcome = leakscan("run", "--", COMMAND, *arguments.split(), cwd=folder)
    assert outcome.status == status and CLEAN in outcome.stderr, outcome.stderr
