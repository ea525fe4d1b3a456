"""Writes the pages that test/browser opens: python3 test/support/html_pages.py FOLDER."""
import random
import sys
from pathlib import Path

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
             "callback": callback, "crowd": crowd()}
    for name, profile in pages.items():
        profile.show(folder, "--format=html", "-o", folder / f"{name}.html")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
