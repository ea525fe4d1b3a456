"""Writes the pages that test/browser opens: python3 test/support/html_pages.py FOLDER."""
import random
import sys
from pathlib import Path

from harness import build, leakscan
from profiles import Profile, awkward, change, server


def crowd(count=100_000):
    """Many stacks, each a leak, that branch off long shared trunks as those of real programs do."""
    chance = random.Random(1)
    profile = Profile()
    trunks = [["main:1"] + [f"f{chance.randrange(2000)}:1" for _ in range(chance.randrange(250))]
              for _ in range(300)]
    for index in range(count):
        twig = [f"g{index // 300 % 20}:1", f"h{index // 6000}:1", f"site{index % 5000}:1"]
        profile.stack(trunks[index % 300] + twig, live=[index + 1, 1], direct=[index + 1, 1])
    return profile


def many_roots():
    """More roots and leaks than fit on a page, and the smallest leak is a cycle."""
    profile = Profile()
    for index in range(150):
        kept = profile.stack(f"main:1 keep{index}:2", live=[5000 - index, 1])
        profile.holder(profile.root("global", name=f"table{index}"), kept, alone=[5000 - index, 1])
        size = [1000 - index, 1]
        cycle = {"cycle": size} if index == 149 else {}
        lost = profile.stack(f"main:1 lose{index}:2", live=size, direct=size, **cycle)
        cycle = {"cycle": [lost], "cycle_blocks": 1} if cycle else {}
        profile.holder(profile.root("leak", stack=lost, **cycle), lost, alone=size)
    return profile


def explained(folder):
    """One leak of two commands, with its story, and one without."""
    profile = Profile()
    (folder / "item.c").write_text("one\nitem->name = strdup(name);\nitem->name = other;\n")

    def frames(*calls):
        indexes = [profile.frame(call) for call in calls]
        profile.data["frames"][indexes[0]]["symbols"][0]["file"] = str(folder / "item.c")
        return indexes

    events = [{"kind": "overwritten", "count": 1, "holder": "at offset 8 of a block from new_item",
               "frames": frames("rename_item:3", "main:5"), "holder_frames": frames("new_item:1")},
              {"kind": "count raised", "count": 6, "frames": frames("borrow:1")},
              {"kind": "last used", "count": 1, "frames": frames("print_item:1")}]
    commands = [{"command": "./test_items <b>", "processes": 2, "direct": [18, 2]},
                {"command": "", "processes": 1, "direct": [9, 1]}]
    frames("new_item:2")
    profile.stack("main:4 new_item:2", live=[27, 3], direct=[27, 3], events=events,
                  commands=commands)
    profile.stack("main:6 once:7", live=[5, 1], direct=[5, 1],
                  events=[{"kind": "unexplained", "reason": "the leak did not come back"}])
    return profile


def by_kind(**members):
    """Blocks without a stack, as `inspect` and sampling give them."""
    profile = Profile(is_lower_bound=True, **members)

    def kind(flag, name, *more, **figures):
        frame = profile.add("frames", {flag: True, "symbols": [{"function": name}]})
        return profile.add("stacks", {"frames": [frame, *more], **figures})

    kind("type", "Session", live=[2160, 10], direct=[2160, 10], likeness="0x1")
    timers = kind("shape", "24-byte record", profile.frame("on_timer:3"), live=[48, 2],
                  direct=[48, 2])
    profile.data["objects"] = [{"address": "0x10", "size": 24, "stack": timers, "direct": True,
                                "contents": '"<i>tick"'}]
    return profile


def sampled():
    profile = by_kind(is_sampled=True, peak_slack=4096, version=2)
    profile.stack("main:1 accept:2", live=[200, 1], direct=[200, 1], likeness="0x1",
                  estimated_leaks=[2000, 10], estimated_leaks_variance=[90000, 4],
                  estimated_live=[2400, 12], estimated_live_variance=[90000, 4])
    return profile


def resident(sign=1):
    profile = Profile(is_difference=sign < 0)
    profile.data["resident"] = [
        {"kind": "heap-free", "stack": profile.stack("main:1 remember:2"), "bytes": sign * 900_000,
         "trimmable": sign * 4096},
        {"kind": "stacks", "stack": profile.stack("main:1 start_pool:3", hook="pthread_create"),
         "bytes": 80_000, "swapped": 8192},
        {"kind": "files", "name": "/lib/libc.so.6", "bytes": 20_000, "shared": 20_000}]
    return profile


def write_recorded(folder):
    program = build("containers.cpp", folder, "-O0", link=[])
    snapshot = folder / "containers.json"
    assert leakscan("run", "--profile", "--save", snapshot, "--", program).status == 23
    page = folder / "containers.html"
    assert leakscan("report", snapshot, "--format=html", "-o", page).status == 0


def write_shrinking(folder):
    for name, size in ("before", 900), ("after", 100):
        profile = Profile()
        profile.stack("main:1 cache:2", live=[size, 1])
        profile.save(folder).rename(folder / f"{name}.json")
    assert leakscan("diff", "before.json", "after.json", "--format=html", "-o", "shrunk.html",
                    cwd=folder).status == 0


def write_pages(folder):
    source = folder / "login.c"
    source.write_text("\n" * 48 + "/* </script> */\nsession = malloc(48);\nuser = malloc(20);\n")
    with_source = server()
    with_source.data["frames"][with_source.frame("login:50")]["symbols"][0]["file"] = str(source)
    callback = Profile()
    callback.stack("main:1 run:2 invoke:3 lambda:4", live=[8, 1], direct=[8, 1])
    callback.data["frames"][callback.frame("invoke:3")]["symbols"][0]["file"] = (
        "/usr/include/c++/12/functional")
    pages = {"server": with_source, "change": change(), "awkward": awkward(), "empty": Profile(),
             "incomplete": Profile(complete=False, problems=["a thread did not stop"]),
             "callback": callback, "crowd": crowd(), "many": many_roots(),
             "explained": explained(folder), "kinds": by_kind(), "sampled": sampled(),
             "resident": resident(), "trimmed": resident(-1)}
    for name, profile in pages.items():
        profile.show(folder, "--format=html", "-o", folder / f"{name}.html")
    for name, function in ("filtered", "add_entry"), ("partial", "login"):
        profile = server()
        profile.stack("main:11 other:2", live=[1000, 1], direct=[1000, 1])
        profile.show(folder, "--format=html", "--function", function, "-o", folder / f"{name}.html")
    write_recorded(folder)
    write_shrinking(folder)


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
