"""Redis and nginx under the system call filters of their Debian units."""
import signal
import sys
from pathlib import Path

import pytest

from harness import CLEAN, COMMAND, ROOT, RUNTIME, leakscan, run
from servers import use_nginx, use_redis

UNITS = Path("/lib/systemd/system")


def as_unit(unit):
    return [sys.executable, ROOT / "test/support/as_unit.py", unit]


@pytest.fixture(params=["redis", "nginx", "hardened-nginx"])
def service(request, tmp_path):
    """Runs the server behind a launcher that is itself under the unit's filters."""
    unit = UNITS / ("redis-server.service" if request.param == "redis" else "nginx.service")
    if request.param == "hardened-nginx":
        # Debian's has no filter. This one leaves the master its right to change users.
        hardening = (UNITS / "redis-server.service").read_text().replace("@privileged", "")
        unit = tmp_path / "hardened.service"
        unit.write_text(hardening)
    use = use_redis if request.param == "redis" else use_nginx
    return lambda *launcher, **more: use([*as_unit(unit), *launcher], tmp_path, **more)


def test_the_filter_of_redis_kills_a_tracer():
    script = "ulimit -c 0; exec perl -e 'require q(syscall.ph); syscall(SYS_ptrace(), 0, 0, 0, 0)'"
    outcome = run([*as_unit(UNITS / "redis-server.service"), "sh", "-c", script])
    assert outcome.status == -signal.SIGSYS, outcome


def test_a_preloaded_service_answers_checks_and_gets_a_verdict(service):
    def check_live(pid):
        outcome = leakscan("check", pid)
        assert outcome.status == 0 and CLEAN in outcome.stdout, outcome

    checked = service("env", f"LD_PRELOAD={RUNTIME}", "LEAKSCAN_REPORT=1",
                      "LEAKSCAN_OPTIONS=listen=1", meanwhile=check_live)
    assert checked[:2] == (0, service().stdout), checked.stderr
    assert CLEAN in checked.stderr and "incomplete" not in checked.stderr


def test_the_command_runs_a_service_from_inside_the_filter(service):
    checked = service(COMMAND, "run", "--")
    assert checked.status == 0 and checked.stdout, checked.stderr
    assert CLEAN in checked.stderr and "incomplete" not in checked.stderr
