"""What `leakscan watch` says of resident memory, in each of its formats."""
import json
import re

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import COMMAND, build, leakscan
from live import eventually, running
from scenario import INCLUDES

MAPPED = 20 << 20


@pytest.fixture(scope="module")
def grower(tmp_path_factory):
    """Its folder's name needs escaping."""
    folder = tmp_path_factory.mktemp("watch") / 'a "b" \\c'
    folder.mkdir()
    return build("live/grower.c", folder, *INCLUDES, link=[])


def watching(program, *flags):
    return running(COMMAND, "watch", program.pid, "--every=0.1", *flags, options=None, greets=False)


def test_a_row_is_shown_once_it_has_grown(grower):
    with running(grower) as program, watching(program) as watch:
        assert b"Check 1" in watch.read_line() and b"resident" in watch.read_line()
        program.tell("map_buffers")
        row = r" +\d+ +2\d{7} +20 +\d+/\d+ +2\d{7} +mappings +mapped by .* map_buffers"
        eventually(lambda: re.match(row, watch.read_line().decode()))


def test_json_has_a_line_for_each_check(grower):
    with running(grower) as program, watching(program, "--format=json", "--tree") as watch:
        first = json.loads(watch.read_line())
        program.tell("map_buffers", "keep_blocks", "fork_workers")
        last = eventually(lambda: (line := json.loads(watch.read_line()))["processes"] == 4
                          and line["leaked"]["blocks"] == 3 and line)
    assert (first["check"], first["complete"], first["resident"]) == (1, True, [])
    assert sum(last["kinds"].values()) == last["total"]["bytes"]
    mapped = next(row for row in last["resident"] if row["kind"] == "mappings")
    assert mapped["growth"] == pytest.approx(MAPPED, rel=0.01)
    assert "map_buffers" in [frame.get("function") for frame in mapped["frames"]]
    assert (last["stacks"][0]["growth"], last["stacks"][0]["blocks"]) == (20000000, 200)


def test_prometheus_reads_the_file_that_each_check_replaces(grower, tmp_path):
    with running(grower) as program:
        outcome = leakscan("watch", program.tell("map_buffers", "lose_blocks"), "--count=2",
                           "--every=0.01", "--top=30", "--format=prometheus", "-o", tmp_path / "p")
    assert outcome == (23, "", "")
    samples = [sample for family in text_string_to_metric_families((tmp_path / "p").read_text())
               for sample in family.samples]
    values = {(sample.name, sample.labels.get("kind"), sample.labels.get("cause")): sample.value
              for sample in samples}
    assert len(values) == len(samples)
    assert {sample.labels["pid"] for sample in samples} == {str(program.pid)}
    assert values["leakscan_leaked_bytes", None, None] == 20000000
    assert values["leakscan_resident_bytes", "mappings", None] == pytest.approx(MAPPED, rel=0.02)
    assert values["leakscan_cause_resident_bytes", "files", str(grower)] > 0


def test_a_bad_format_or_file_is_refused_before_any_check(tmp_path):
    outcome = leakscan("watch", 1, "--format=xml")
    assert outcome.status == 2 and "choose from text, json, prometheus" in outcome.stderr
    assert leakscan("watch", 1, "-o", tmp_path / "no" / "file").status == 2
