"""However a program is put together, it does under leakscan what it does alone."""
import re
import subprocess

import pytest

from harness import (ALLOCATORS, COMMAND, LIB, LINK, PROGRAMS, ROOT, RUNTIME, build, leaked, run,
                     stacks)
from scenario import INCLUDES

ARCHIVE = [f"-L{LIB}", "-l:libleakscan.a"]
WAYS = {"linked": (LINK, {}), "preloaded": ([], {"LD_PRELOAD": RUNTIME}), "archive": (ARCHIVE, {})}
every_way = pytest.mark.parametrize("way", WAYS)
MARKER = (77, 1, 0, 0)
JEMALLOC = f"-l:{ALLOCATORS['jemalloc']}"
DEEPLY = "-DLOAD(path)=load(path, RTLD_NOW | RTLD_DEEPBIND)"


def module(folder, source, *flags, name=None):
    return build(f"linking/{source}", folder, "-shared", "-fPIC", *flags, link=[],
                 name=f"lib{name or source.split('.')[0]}.so")


def compare(folder, way, source="linking/host.c", flags=(), libraries=(), plugins=(), options="",
            status=23):
    """Returns the report, once the program has printed the same as it does alone."""
    link, env = WAYS[way]
    flags = [*INCLUDES, *flags]
    needed = ["-Wl,--no-as-needed", *libraries]
    alone = run([build(source, folder, *flags, link=needed, name="alone"), *plugins])
    assert alone.status == 0 and "ok" in alone.stdout, alone
    checked = run([build(source, folder, *flags, link=[*link, *needed]), *plugins],
                  env | {"LEAKSCAN_REPORT": 1, "LEAKSCAN_OPTIONS": f"symbolize=0 {options}"})
    assert (checked.status, checked.stdout) == (status, alone.stdout), checked.stderr
    return checked.stderr


@every_way
def test_a_program_may_define_every_function_that_the_runtime_calls(way, tmp_path):
    listed = re.findall(r"^IMPORT\w*\((\w+)", (ROOT / "runtime/link/linux/imports.c").read_text(),
                        re.M)
    # Alone, the scenario or the loader would call these.
    names = {*listed, "clone", "pthread_atfork", "getcontext", "on_exit", "gnu_get_libc_version"}
    names -= {"memset", "dlopen", "dlsym"}
    assert len(names) > 30
    traps = tmp_path / "traps.c"
    traps.write_text("int work(void) { return 0; }\n" + "".join(
        f"void {name}(void) {{ __builtin_trap(); }}\n" for name in sorted(names)))
    library = build(traps, tmp_path, "-shared", "-fPIC", "-fno-builtin", link=[], name="traps.so")
    report = compare(tmp_path, way, libraries=[library], options="listen=1")
    assert leaked(report) == MARKER


@every_way
def test_a_library_keeps_its_own_on_exit_and_brk(way, tmp_path):
    library = module(tmp_path, "own_names.c", "-std=c99")
    assert leaked(compare(tmp_path, way, libraries=[library])) == MARKER


@every_way
def test_a_librarys_ifunc_resolver_may_call_hooks(way, tmp_path):
    library = module(tmp_path, "resolver.c", "-Wl,-z,now")
    assert leaked(compare(tmp_path, way, libraries=[library])) == MARKER


def test_the_programs_ifunc_resolver_may_call_hooks(tmp_path):
    report = compare(tmp_path, "linked", flags=[PROGRAMS / "linking/resolver.c", "-Wl,-z,now"])
    assert leaked(report) == MARKER


@every_way
@pytest.mark.parametrize("flags", [[], ["-DWITH_LIBRARY"]], ids=["bare", "with-library"])
def test_a_plugin_keeps_its_own_operator_new(way, flags, tmp_path):
    plugin = module(tmp_path, "own_new.cpp", *flags)
    assert leaked(compare(tmp_path, way, plugins=[plugin])) == MARKER


def test_a_plugin_may_have_no_operator_new_but_the_runtimes(tmp_path):
    """Linked against libleakscan.so.1 itself, it does not need the C++ library."""
    plugin = module(tmp_path, "only_new.cpp", "-Wl,--as-needed", RUNTIME)
    assert "libstdc++" not in subprocess.check_output(["readelf", "-d", plugin], text=True)
    host = build("linking/host.c", tmp_path, *INCLUDES)
    assert leaked(run([host, plugin], {"LEAKSCAN_REPORT": 1}).stderr) == (117, 2, 0, 0)


def test_a_library_with_a_static_cxx_library_keeps_its_own_operator_new(tmp_path):
    library = module(tmp_path, "own_new.cpp", "-DWITH_LIBRARY", "-static-libstdc++")
    report = compare(tmp_path, "preloaded", libraries=[library])
    assert leaked(report) == MARKER


@every_way
def test_a_plugins_plain_new_is_a_hook_beside_anothers_own(way, tmp_path):
    plugins = [module(tmp_path, "plain_new.cpp"), module(tmp_path, "own_new.cpp")]
    report = compare(tmp_path, way, plugins=plugins)
    assert leaked(report) == (117, 2, 0, 0)
    assert ["operator"] in [names[:1] for names in stacks(report)]


@every_way
def test_new_fails_as_it_should_with_a_static_cxx_library(way, tmp_path):
    report = compare(tmp_path, way, "linking/failing_new.cpp",
                     ["-static-libstdc++", "-static-libgcc"])
    assert leaked(report) == MARKER


@pytest.mark.parametrize("flags", [["-static"], ["-static-pie"], ["-static", "-fuse-ld=lld"]],
                         ids=" ".join)
def test_a_static_link_is_refused_with_the_reason(flags, tmp_path):
    source = tmp_path / "empty.c"
    source.write_text("int main(void) { return 0; }\n")
    linking = subprocess.run(["cc", source, "-o", tmp_path / "empty", *flags, f"-L{LIB}",
                              "-lleakscan"], capture_output=True, text=True)
    assert linking.returncode != 0
    assert "leakscan_cannot_check_a_program_that_is_linked_with_static" in linking.stderr


def test_a_plugins_blocks_in_glibcs_heap_beside_jemalloc_leave_the_check_incomplete(tmp_path):
    settings = {"flags": [DEEPLY], "libraries": [JEMALLOC]}
    leaking = module(tmp_path, "allocating.c", "-DLEAKS", name="leaking")
    assert "RTLD_DEEPBIND" in compare(tmp_path, "linked", plugins=[leaking], status=24, **settings)
    tidy = module(tmp_path, "allocating.c")
    assert leaked(compare(tmp_path, "linked", plugins=[tidy], **settings)) == MARKER


def test_a_plugins_own_allocator_leaves_the_check_incomplete_if_it_is_bound_to_it(tmp_path):
    allocator = build("allocator/complete.c", tmp_path, "-shared", "-fPIC", link=[], name="own.so")
    plugin = module(tmp_path, "allocating.c", "-DLEAKS", "-Wl,--no-as-needed", allocator)
    assert "own.so" in compare(tmp_path, "linked", flags=[DEEPLY], plugins=[plugin], status=24)
    assert leaked(compare(tmp_path, "linked", plugins=[plugin])) == (9077, 10, 0, 0)


def test_a_plugin_whose_new_is_a_late_allocators_leaves_the_check_incomplete(tmp_path):
    tcmalloc = f"-l:{ALLOCATORS['tcmalloc']}"
    plugin = module(tmp_path, "plain_new.cpp", "-Wl,--no-as-needed", tcmalloc)
    assert "libtcmalloc" in compare(tmp_path, "linked", plugins=[plugin], status=24)


def test_a_dlmopen_namespace_leaves_the_check_incomplete(tmp_path):
    plugin = module(tmp_path, "allocating.c", "-DLEAKS")
    flags = ["-DLOAD(path)=dlmopen(LM_ID_NEWLM, path, RTLD_NOW)"]
    assert "dlmopen" in compare(tmp_path, "preloaded", flags=flags, plugins=[plugin], status=24)


def test_frames_get_their_lines_under_a_small_stack_limit(tmp_path):
    program = build("linking/host.c", tmp_path, *INCLUDES, PROGRAMS / "linking/allocating.c",
                    link=[])
    outcome = run(["sh", "-c", 'ulimit -s 64 && exec "$@"', "sh", COMMAND, "run", program])
    assert outcome.status == 23 and re.search(r"in main \S*host.c:\d+", outcome.stderr), outcome


@pytest.mark.parametrize("how", ["execv", "execl", "system", "posix_spawn", "raw"])
def test_a_descendant_built_for_musl_runs_and_is_named(how, tmp_path):
    child = build("linking/for_musl.c", tmp_path, compiler="musl-gcc", link=[])
    starter = build("linking/starter.c", tmp_path, link=[])
    outcome = run([COMMAND, "run", starter, how, child])
    assert outcome.stdout == "from a thread\ngoodbye\nstatus 7\n", outcome
    assert "for_musl" in outcome.stderr


def test_a_program_for_musl_says_that_it_is_not_checked(tmp_path):
    program = build("linking/for_musl.c", tmp_path, compiler="musl-gcc", link=[])
    assert run([program], {"LD_PRELOAD": RUNTIME}) == run([program])
    assert "not checked" in run([program], {"LD_PRELOAD": RUNTIME, "LEAKSCAN_REPORT": 1}).stderr
