"""The fast unwinder against libunwind, stack for stack, and against what programs note."""
from collections import Counter

import pytest

from harness import CLEAN, RUNTIME, build, run
from scenario import FOLDER, INCLUDES, Variant
from unwinding import (EVERY_KIND, assert_has_the_noted_sites, assert_same_as_libunwind,
                       build_call_tree, build_without_tables, snapshot, walk_call_tree)

BUILDS = {f"{compiler}{''.join(flags)}": Variant(compilers=(compiler,), flags=flags)
          for compiler in ("gcc", "clang")
          for flags in (("-O0",), ("-fomit-frame-pointer",), ("-fno-omit-frame-pointer",))}
REAL_PROGRAMS = {
    "sqlite3": ["sqlite3", ":memory:", "create table t(a unique); "
                "insert into t values (2), (1); select * from t as x join t as y order by 1"],
    "jq": ["jq", "-n", "[range(30) | {a: tostring}] | sort_by(.a) | length"],
}


@pytest.mark.parametrize("seed, variant", enumerate(BUILDS.values()), ids=BUILDS)
def test_random_call_trees(seed, variant, tmp_path):
    program = build_call_tree(tmp_path, variant)
    for limit in (30, 200):
        blocks = walk_call_tree(program, variant, seed, EVERY_KIND, malloc_context_size=limit)
        assert_has_the_noted_sites(program, blocks, limit)
        assert limit > 30 or any(stack.get("cut") for _, stack in blocks.values())
        assert_same_as_libunwind(program, variant, seed, limit)


@pytest.mark.parametrize("argv", REAL_PROGRAMS.values(), ids=REAL_PROGRAMS)
def test_real_programs(argv, tmp_path):
    def allocations(unwinder):
        _, saved = snapshot(argv, tmp_path, Variant(env={"LD_PRELOAD": RUNTIME}), profile=1,
                            unwinder=unwinder)
        # Without what the loading of libunwind itself allocates.
        return Counter({stack["frames"]: stack["allocated"][1] for stack in saved["stacks"]
                        if "allocated" in stack and str(RUNTIME) not in dict(stack["frames"][1:])})

    fast = allocations("fast")
    assert len(fast) > 100
    assert fast == allocations("libunwind")


@pytest.mark.parametrize("preloaded", [False, True])
def test_libunwind_leaves_exceptions_threads_and_descriptors_alone(preloaded, tmp_path):
    plugin = build(FOLDER / "module/cxx_unwinding.plugin.cpp", tmp_path, *INCLUDES, "-shared",
                   "-fPIC", link=[])
    host = build("unwinding/host.c", tmp_path, *INCLUDES, build_without_tables(tmp_path),
                 **({"link": []} if preloaded else {}))
    outcome = run([host, plugin], {"LEAKSCAN_REPORT": 1, "LEAKSCAN_OPTIONS": "unwinder=libunwind",
                                   "LD_PRELOAD": RUNTIME if preloaded else ""}, tmp_path)
    assert outcome == (0, "ok\n", CLEAN + "\n")
