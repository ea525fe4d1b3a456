"""What the HTML report holds. test/browser checks how it behaves."""
import json
import os
from html.parser import HTMLParser

from profiles import AWKWARD_NAMES, Profile, awkward


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.data = [], set(), None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        if 'id="data"' in (self.get_starttag_text() or "") and self.data is None:
            self.data = json.loads(data)


def test_the_page_is_self_contained_and_names_add_no_markup(tmp_path):
    page = Page(awkward().show(tmp_path, "--format=html"))
    assert page.tags == Page(Profile().show(tmp_path, "--format=html")).tags
    assert not page.attributes & {"src", "href"}
    assert AWKWARD_NAMES[0] in [function["name"] for function in page.data["functions"]]


def test_source_is_quoted_only_around_leaks_and_only_from_plain_text_files(tmp_path):
    (tmp_path / "leaky.c").write_text("".join(f"line {n}\r\n" for n in range(1, 11)))
    (tmp_path / "kept.c").write_text("kept\n" * 10)
    (tmp_path / "short.c").write_text("one line")
    (tmp_path / "binary.c").write_bytes(b"\0\n" * 10)
    os.mkfifo(tmp_path / "pipe.c")
    profile = Profile()
    profile.stack("pipe:1 binary:1 short:2 missing:1 leaky:9", live=[8, 1], direct=[8, 1])
    profile.stack("kept:1", live=[8, 1])
    for frame in profile.data["frames"][1:]:
        frame["symbols"][0]["file"] = frame["symbols"][0]["function"] + ".c"
    page = Page(profile.show(tmp_path, "--format=html", "--source-root", tmp_path))
    assert [(excerpt["first"], excerpt["lines"]) for excerpt in page.data["excerpts"]] == [
        (6, ["line 6", "line 7", "line 8", "line 9", "line 10"])]
