"""What recording takes from the program: stack, memory, system calls and locked pages."""
import pytest

from harness import CLEAN, RUNTIME, build, leaked, leakscan, run, stacks
from scenario import CANNOT_RUN_HERE, INCLUDES


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return build("recording/subject.c", tmp_path_factory.mktemp("recording"), *INCLUDES,
                 "-Wl,-z,now", link=[])


def record(subject, test, options=""):
    outcome = run([subject, test], {"LD_PRELOAD": RUNTIME, "LEAKSCAN_OPTIONS": options})
    if outcome.status == CANNOT_RUN_HERE:
        pytest.skip("this system does not allow it")
    return outcome


def figures(outcome, status=0):
    assert outcome.status == status, outcome
    return [int(word) for word in outcome.stdout.split()]


@pytest.mark.parametrize("options", ["", "profile=1"])
def test_a_hook_takes_little_of_the_callers_stack(subject, options):
    first, *later = figures(record(subject, "stack_depth", options))
    assert first < 1536 and max(later) < 1024


@pytest.mark.parametrize("options", ["", "profile=1"])
def test_recycled_buffers_are_cleared_without_asking_the_kernel(subject, options):
    resident_kib, = figures(record(subject, "recycled_buffers", options))
    assert resident_kib < 3000


def test_stacks_without_blocks_are_dropped_and_the_others_stay_whole(subject):
    outcome = record(subject, "dead_stacks", "leak_check_at_exit=1:malloc_context_size=40")
    peak_kib, = figures(outcome, 23)
    assert peak_kib < 40000
    assert leaked(outcome.stderr) == (144, 6, 0, 0)
    assert [names[1:32] for names in stacks(outcome.stderr)] == [
        ["block", "lose", "lose_one", *["descend"] * 27, "walk_trees"]] * 3


def test_mlockall_does_not_lock_our_memory(subject):
    outcome = record(subject, "locked_memory", "leak_check_at_exit=1")
    assert figures(outcome)[0] < 200 and CLEAN in outcome.stderr


def test_bad_pointers_get_the_real_calls_answer_and_lose_no_record(subject):
    outcome = leakscan("run", "--", subject, "bad_pointers")
    assert figures(outcome) == figures(run([subject, "bad_pointers"])) == [6, 11, 11, 6, -14, -14]
    assert CLEAN in outcome.stderr


def test_a_check_notices_that_its_own_thread_has_left_realloc(subject):
    outcome = record(subject, "exit_after_longjmp", "leak_check_at_exit=1")
    assert (outcome.status, leaked(outcome.stderr)) == (23, (77, 1, 0, 0)), outcome
