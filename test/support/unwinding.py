"""Runs programs under each unwinder, and reads the stacks in their snapshots."""
import json

from harness import build, run
from scenario import Variant

EVERY_KIND = "pvaAlhfrqsinct"
BLOCKS = 400


def snapshot(argv, folder, variant=Variant(), **options):
    """Returns the output and the snapshot, whose frames have become (file, offset)."""
    path = folder / "snapshot.json"
    settings = {"save": path, "symbolize": 0, "exitcode": 0} | options
    text = " ".join(f"{key}={value}" for key, value in settings.items())
    outcome = run([*variant.launcher, *argv], variant.env | {"LEAKSCAN_OPTIONS": text}, folder)
    assert outcome.status == 0 and "warning" not in outcome.stderr, outcome.stderr
    saved = json.loads(path.read_text())
    frames = [(saved["modules"][frame["module"]]["path"], int(frame.get("offset", "0"), 16))
              if "module" in frame else (frame.get("symbols", [{}])[0].get("function"), 0)
              for frame in saved["frames"]]
    for stack in saved["stacks"]:
        stack["frames"] = tuple(frames[index] for index in stack["frames"])
    return outcome.stdout, saved


def build_without_tables(folder, variant=Variant()):
    return build("unwinding/without_tables.c", folder, "-c", "-g0", "-fno-omit-frame-pointer",
                 "-fno-asynchronous-unwind-tables", "-fno-unwind-tables",
                 link=[], compiler=variant.compilers[0])


def build_call_tree(folder, variant):
    return build("unwinding/call_tree.c", folder, build_without_tables(folder, variant),
                 *variant.flags, link=variant.link, compiler=variant.compilers[0])


def walk_call_tree(program, variant, seed, kinds, **options):
    """For each block's size, the call sites that the program noted, and the stack recorded."""
    output, saved = snapshot([program, seed, BLOCKS, kinds], program.parent, variant,
                             report_objects=1, use_stacks=0, use_registers=0, use_mappings=0,
                             **options)
    noted = {size: sites for size, *sites in
             (map(int, line.split()) for line in output.splitlines())}
    recorded = {block["size"]: saved["stacks"][block["stack"]] for block in saved["objects"]}
    assert len(noted) >= BLOCKS
    return {size: (sites, recorded[size]) for size, sites in noted.items()}


def assert_has_the_noted_sites(program, blocks, limit):
    known = {site for sites, _ in blocks.values() for site in sites}
    for sites, stack in blocks.values():
        found = [offset for path, offset in stack["frames"]
                 if path == str(program) and offset in known]
        assert found == (sites[:len(found)] if stack.get("cut") else sites), (sites, stack)
        assert not stack.get("cut") or len(stack["frames"]) == limit, stack


def assert_same_as_libunwind(program, variant, seed, limit):
    # libunwind loses the stack pointer in a frame without tables.
    kinds = EVERY_KIND.replace("n", "")
    fast, reference = (walk_call_tree(program, variant, seed, kinds, unwinder=unwinder,
                                      malloc_context_size=limit)
                       for unwinder in ("fast", "libunwind"))
    for size, (_, stack) in fast.items():
        other = reference[size][1]
        assert all(stack.get(key) == other.get(key) for key in ("frames", "cut")), (stack, other)
