"""The manual: its links lead somewhere, and its commands run as they are written."""
import re
import shlex
import shutil

import pytest

from harness import COMMAND, ROOT, build, leakscan, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MAP = ROOT / "docs" / "dev" / "README.md"
# These need a running process or a project, or stand for any arguments.
NOT_LITERAL = re.compile(r"\b(check|watch|PID|SNAPSHOT|OLD|PROGRAM|BINARY)\b|--listen|^suite ")


def prose(page):
    return re.sub(r"^```.*?^```|^    [^\n]*", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def broken_links(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))
    return [link for link in links(page) if not resolves(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert not broken_links(page)


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `top`\n[a](#the-top) [b](a.md#gone) [c](b.md) [d](a.md)\n")
    assert broken_links(page) == ["a.md#gone", "b.md"]


def linked_pages(pages):
    return {(page.parent / link.partition("#")[0]).resolve()
            for page in pages for link in links(page)}


def test_the_readme_leads_to_every_page_of_the_manual():
    assert linked_pages([ROOT / "README.md"]) >= set((ROOT / "docs").glob("*.md"))


def test_the_map_leads_to_every_page_for_contributors():
    assert linked_pages([MAP]) >= set(MAP.parent.glob("*.md")) - {MAP}


def test_the_files_that_the_map_names_exist():
    paths = re.findall(r"`(\w+/[\w/.]*)`", MAP.read_text())
    assert len(paths) > 30 and not [path for path in paths if not (ROOT / path).exists()]


def commands():
    """Each line of an example that calls the command, as far as any operator of the shell."""
    found = set()
    for page in PAGES:
        for line in re.findall(r"^(?:    )?(?:\$ )?leakscan ([a-z]+ .*)", page.read_text(), re.M):
            if not NOT_LITERAL.search(line) and f"\nleakscan {line}" not in prose(page):
                found.add(re.split(r"\s+[|&>#]", line)[0])
    return sorted(found)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """A program and its snapshot, to be copied to the names that an example uses."""
    folder = tmp_path_factory.mktemp("examples")
    leakscan("run", "--profile", "--save", folder / "snapshot",
             build("run/subject.c", folder, link=[]), "leak")
    return folder


@pytest.mark.parametrize("command", commands())
def test_commands_run_as_written(examples, tmp_path, command):
    for word in shlex.split(command):
        path = tmp_path / re.sub(r"[*]|%p", "1", word)
        if word.endswith("/"):
            path.mkdir()
        elif word.endswith(".json"):
            path.parent.mkdir(exist_ok=True)
            shutil.copy(examples / "snapshot", path)
        elif word.endswith(".supp"):
            path.write_text("leak:old_parser\n")
        elif word.startswith("./"):
            shutil.copy(examples / "subject", path)
    outcome = run(["sh", "-c", f"{shlex.quote(str(COMMAND))} {command}"], cwd=tmp_path)
    assert outcome.status == 0, outcome.stderr
