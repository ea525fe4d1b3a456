"""Real servers are inspected under load. No request fails, and nothing is found that a recorded run
of the same work does not leak. The long form has more servers and inspections."""
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Callable, NamedTuple

import pytest

from harness import BASE_ENV, RUNTIME, leaked, leakscan
from servers import NGINX, NGINX_SETTINGS, ask, free_port, is_listening
from trials import SOAK, wait_until

INSPECTIONS = 100 if SOAK else 3
# PostgreSQL and MariaDB refuse to run as root.
USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
PYTHON = """
import http.server, json, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(list(range(2000))).encode() + b"served")
    def log_message(self, *_):
        pass
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path("/none"))


def fetch(port):
    return ask(port, b"GET / HTTP/1.0\r\n\r\n").endswith("served")


def by_client(command, answer):
    def request(port):
        done = subprocess.run(command.format(port=port), shell=True, env=BASE_ENV, text=True,
                              capture_output=True, timeout=120, check=False)
        return done.returncode == 0 and answer in done.stdout
    return request


class Server(NamedTuple):
    command: str
    request: Callable[[int], bool]
    preparation: str = "true"
    serves_in_children: bool = False


SERVERS = {
    "nginx": Server(f"{NGINX} -p . -c nginx.conf -e stderr", fetch, serves_in_children=True),
    "python": Server("/usr/bin/python3 server.py {port}", fetch),
    "postgresql": Server(
        f"{POSTGRES}/postgres -D data -p {{port}} -k . -h 127.0.0.1",
        by_client(f"{POSTGRES}/psql -h 127.0.0.1 -p {{port}} -U u postgres "
                  "-c 'select sum(n) from generate_series(1, 200000) n'", "20000100000"),
        f"{POSTGRES}/initdb -D data -U u -A trust --no-sync", serves_in_children=True),
    "mariadb": Server(
        "/usr/sbin/mariadbd --no-defaults --datadir=$PWD/data --socket=$PWD/socket --port={port} "
        "--bind-address=127.0.0.1 --skip-grant-tables",
        by_client("mariadb --no-defaults -h 127.0.0.1 -P {port} mysql "
                  "-e 'select sum(seq) from seq_1_to_200000'", "20000100000"),
        "mariadb-install-db --no-defaults --datadir=$PWD/data --skip-test-db"),
    "redis": Server(
        "redis-server --bind 127.0.0.1 --port {port} --save ''",
        lambda port: ":42" in ask(port, b'RPUSH list item\r\nEVAL "return 42" 0\r\nQUIT\r\n')),
    "mosquitto": Server(
        "/usr/sbin/mosquitto -p {port}",
        by_client("mosquitto_pub -h 127.0.0.1 -p {port} -q 2 -r -t a/b -m served && "
                  "mosquitto_sub -h 127.0.0.1 -p {port} -t a/b -C 1", "served")),
}


@contextlib.contextmanager
def serving(server, env):
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "nginx.conf").write_text(NGINX_SETTINGS % port)
        (folder / "server.py").write_text(PYTHON)
        preload = {"LD_PRELOAD": shutil.copy(RUNTIME, folder)} if env else {}
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **USER}
        subprocess.run(server.preparation, shell=True, env=BASE_ENV, check=True, **quiet)
        with subprocess.Popen(f"exec {server.command.format(port=port)}", shell=True, **quiet,
                              env=BASE_ENV | env | preload, start_new_session=True) as process:
            try:
                wait_until(lambda: is_listening(port) and server.request(port))
                yield process.pid, port
            finally:
                # PostgreSQL's children have groups of their own, and it must be let end them.
                is_postgres = "postgres" in server.command
                os.killpg(process.pid, signal.SIGQUIT if is_postgres else signal.SIGKILL)


def processes(server, pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, int(children[0])] if server.serves_in_children else [pid]


def lost_blocks(command, pid):
    outcome = leakscan(command, pid)
    assert outcome.status in (0, 23) and not outcome.stderr, outcome
    return sum(leaked(outcome.stdout)[1::2])


@pytest.mark.parametrize("name", SERVERS if SOAK else ["nginx", "python", "redis"])
def test_server(name):
    def load():
        while not done.is_set():
            answers.append(False)
            answers[-1] = server.request(port)

    server, answers, done = SERVERS[name], [], threading.Event()
    with serving(server, {}) as (pid, port):
        client = threading.Thread(target=load)
        client.start()
        try:
            found = [[lost_blocks("inspect", one) for _ in range(INSPECTIONS)]
                     for one in processes(server, pid)]
            wait_until(lambda: len(answers) > 1)
        finally:
            done.set()
            client.join()
    assert all(answers)
    with serving(server, {"LEAKSCAN_OPTIONS": "listen=1"}) as (pid, port):
        assert all(server.request(port) for _ in range(min(len(answers), 200)))
        recorded = [lost_blocks("check", one) for one in processes(server, pid)]
    print(f"{name}: {len(answers)} requests; lost blocks from outside "
          f"{[(min(counts), max(counts)) for counts in found]}, recorded {recorded}")
    assert all(max(counts) <= most for counts, most in zip(found, recorded))
