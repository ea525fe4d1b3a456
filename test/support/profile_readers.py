"""The real readers of the formats of other profilers."""
import re
from pathlib import Path
from xml.etree import ElementTree

from harness import run

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def read(reader, path, *arguments):
    outcome = run([reader, *arguments, path], cwd=path.parent, env={"HOME": path.parent})
    assert (outcome.status, outcome.stderr) == (0, "")
    return outcome.stdout


def ms_print(path):
    return read("ms_print", path, "--threshold=0").replace(",", "")


def annotate(path, *arguments):
    """Each function's figures, by event."""
    text = read("callgrind_annotate", path, "--threshold=100", "--auto=no", "--show-percs=no",
                *arguments)
    events = re.search(r"Events shown: *(.*)", text).group(1).split()
    rows = re.findall(rf"^((?: *[-\d,.]+ ){{{len(events)}}}).*?(?:\.c|\?\?\?):(.*) \[", text, re.M)
    return {name: dict(zip(events, (int(cell.replace(",", "").replace(".", "0"))
                                    for cell in cells.split()))) for cells, name in rows}


def pprof(path, *arguments):
    return read(max(Path("/usr/lib").glob("go-*/pkg/tool/*/pprof")), path, *arguments)


def pprof_top(path, sample_type):
    """Each function's flat and cumulative figure."""
    text = pprof(path, "-top", "-unit=B", "-nodefraction=0", f"-sample_index={sample_type}")
    rows = re.findall(r"^ *(-?\d+)B? +\S+% +\S+% +(-?\d+)B? +\S+% +(.*?)(?: \(\S*inline\))?$", text,
                      re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def flames(path):
    """The widths of each function's boxes."""
    widths = {}
    picture = ElementTree.fromstring(read("perl", path, FLAMEGRAPH).encode())
    for title in picture.iter("{http://www.w3.org/2000/svg}title"):
        name, width = re.fullmatch(r"(.*) \(([\d,]+) samples, .*", title.text).groups()
        widths.setdefault(name, []).append(int(width.replace(",", "")))
    return widths
