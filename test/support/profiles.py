"""Hand-built snapshots with known figures, for the tests of views and exports."""
import json
import random
from collections import Counter

from harness import leakscan

AWKWARD_NAMES = ["</script><script>alert(1)</script>", "two\nlines", "\x1b[31mred", "semi;colon",
                 "ends in 12", "f::{lambda()#1}::operator()", "(7) numbered", 'quo"te\\',
                 "caf\ufffde9", "naïve"]


class Profile:
    """A stack is written outermost first: "main:3 load:7+xmalloc:2", where "+" joins a function
    to one inlined into it. Function f is in /src/f.c."""

    def __init__(self, **members):
        self.data = {"format": "leakscan-snapshot", "version": 1, "complete": True, "pid": 42,
                     "program": "/bin/app", "command": "app -x", "processes": 1,
                     "modules": [{"path": "/bin/app"}, {"path": "/lib/libplug.so.1"}],
                     "frames": [], "stacks": [], "roots": [], "holders": [], **members}
        self.known = {}

    def add(self, member, item):
        self.data[member].append(item)
        return len(self.data[member]) - 1

    def frame(self, text):
        if text not in self.known:
            calls = [call.rsplit(":", 1) for call in reversed(text.split("+"))]
            self.known[text] = self.add("frames", {
                "module": int(text.startswith("plug")), "offset": hex(4096 + 16 * len(self.known)),
                "symbols": [{"function": name, "file": f"/src/{name}.c", "line": int(line)}
                            for name, line in calls]})
        return self.known[text]

    def stack(self, calls, hook="malloc", **members):
        if hook not in self.known:
            self.known[hook] = self.add("frames", {"hook": True, "symbols": [{"function": hook}]})
        calls = calls.split() if isinstance(calls, str) else calls
        frames = [self.known[hook], *map(self.frame, reversed(calls))]
        return self.add("stacks", {"frames": frames, **members})

    def root(self, kind, **members):
        return self.add("roots", {"kind": kind, **members})

    def holder(self, root, stack, **members):
        return self.add("holders", {"root": root, "stack": stack, **members})

    def save(self, folder):
        path = folder / "profile.json"
        path.write_text(json.dumps(self.data))
        return path

    def show(self, folder, *arguments):
        outcome = leakscan("report", self.save(folder), *arguments)
        assert (outcome.status, outcome.stderr) == (0, "")
        return outcome.stdout

    def export(self, folder, name, *arguments):
        self.show(folder, "--format", name, "-o", folder / name, *arguments)
        return folder / name


def server():
    """A cache in a global, a buffer that a thread shares with it, and a lost cycle."""
    profile = Profile(profiled=True)
    table = profile.stack("main:10 new_cache:20 xmalloc:5", live=[64, 1], allocated=[64, 1],
                          peak=[64, 1])
    entry = profile.stack("main:11 serve:30 add_entry:40+xmalloc:5", live=[4000, 100],
                          allocated=[6000, 150], released=[2000, 50], peak=[6000, 150])
    buffer = profile.stack("main:11 serve:31 plug_buffer:8", live=[800, 2], allocated=[800, 2],
                           peak=[400, 1])
    session = profile.stack("main:11 serve:32 login:50", live=[96, 2], direct=[48, 1],
                            indirect=[48, 1], held=[88, 3], cycle=[48, 1], allocated=[96, 2])
    user = profile.stack("main:11 serve:32 login:51", live=[40, 2], indirect=[40, 2],
                         allocated=[40, 2])
    profile.stack("main:11 serve:33 evict:60", hook="free", freed=[2000, 50])

    thread = profile.root("stack", thread=43, thread_name="worker", frame=profile.frame("serve:31"))
    profile.holder(thread, buffer, alone=[400, 1])
    cache = profile.root("global", name="cache", module=0)
    step = profile.holder(cache, table, alone=[64, 1])
    step = profile.holder(cache, entry, parent=step, linked=True, alone=[4000, 100])
    profile.holder(cache, buffer, parent=step, shared=[400, 1])
    leak = profile.root("leak", stack=session, cycle=[session, user], cycle_blocks=4)
    profile.holder(leak, user, parent=profile.holder(leak, session, alone=[96, 2]), alone=[40, 2])

    def sample(time, live, **members):
        useful = [sum(amount[part] for amount in live.values()) for part in (0, 1)]
        stacks = [{"stack": stack, "live": amount} for stack, amount in live.items()]
        return {"milliseconds": time, "allocated_bytes": 70 * time, "useful": useful,
                "overhead": 8 * useful[1], "stack_bytes": 512, "resident": 16384,
                "stacks": stacks if members else [], **members}

    profile.data["timeline"] = [
        sample(0, {}), sample(20, {table: [64, 1], entry: [2000, 50]}),
        sample(50, {table: [64, 1], entry: [6000, 150], buffer: [400, 1]}, peak=True,
               detailed=True),
        sample(100, {index: profile.data["stacks"][index]["live"] for index in range(5)},
               detailed=True)]
    profile.data["areas"] = [
        {"kind": "heap", "name": "[heap]", "start": "0x10000", "size": 135168, "resident": 8192,
         "blocks": 107, "asked": 5000, "usable": 5200, "gaps": 106, "gap_bytes": 848,
         "largest_gap": 2408, "pages_with_blocks": 2, "most_blocks_per_page": 85},
        {"kind": "zeroed_data", "name": "/bin/app", "size": 4096, "resident": 4096},
        {"kind": "zeroed_data", "name": "/lib/libplug.so.1", "size": 12288}]
    profile.data["size_classes"] = [{"up_to": "0x40", "blocks": 105, "asked": 4200, "usable": 4384},
                                    {"up_to": "0x200", "blocks": 2, "asked": 800, "usable": 816}]
    return profile


def change():
    """A difference in which growth and shrinkage cancel out in main."""
    profile = Profile(is_difference=True)
    grew = profile.stack("main:1 grow:2", live=[300, 3], direct=[100, 1])
    shrank = profile.stack("main:1 shrink:3", live=[-300, -1], direct=[-300, -1])
    table = profile.stack("main:1 same:4")
    profile.holder(profile.root("global", name="pool"), shrank, alone=[-300, -1])
    cache = profile.root("global", name="cache")
    profile.holder(cache, grew, parent=profile.holder(cache, table), alone=[300, 3])
    profile.holder(profile.root("global", name="steady"), table)
    return profile


def awkward():
    profile = Profile(command="app #1\n<b>", program="/bin/<i>\x1b")
    for name in AWKWARD_NAMES:
        stack = profile.stack(["main:1", f"{name}:2"], live=[10, 1], direct=[10, 1])
        profile.holder(profile.root("global", name=name, thread_name=name), stack, alone=[10, 1])
    profile.data["areas"] = [{"kind": "mapping", "name": name, "size": 1} for name in AWKWARD_NAMES]
    return profile


def tangle(seed):
    """Random stacks over five functions, so full of recursion. Also returns each function's self
    and inclusive figures, keyed by function, total, and 0 for bytes or 1 for blocks."""
    chance = random.Random(seed)
    profile, own, inclusive = Profile(profiled=True), Counter(), Counter()
    for _ in range(60):
        names = chance.choices("abcde", k=chance.randint(1, 9))
        calls = "".join(f"{chance.choice('  +') if at else ''}{name}:{chance.randint(1, 3)}"
                        for at, name in enumerate(names))
        totals = {total: [chance.randint(1, 999), chance.randint(1, 9)]
                  for total in ("live", "direct", "allocated", "freed", "released", "peak")}
        profile.stack(calls, cut=chance.random() < 0.2, **totals)
        for total, amount in totals.items():
            for part, value in enumerate(amount):
                own[names[-1], total, part] += value
                inclusive.update({(name, total, part): value for name in set(names)})
    return profile, own, inclusive
