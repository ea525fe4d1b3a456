"""Debug files from a debuginfod server, which each test runs on 127.0.0.1."""
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from debug_files import (C_SOURCE, build_id, expected_inlining, malloc_snapshot, shared_by_dwz,
                         split_debug_file)
from harness import build, leakscan
from profiles import Profile


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        if self.server.stalls == "before":
            self.server.finished.wait()
        elif body is None:
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.server.stalls else body)
            if self.server.stalls:
                self.server.finished.wait()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.asked, self.stalls, self.finished = {}, [], None, threading.Event()
        self.env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{self.server_port}",
                    "DEBUGINFOD_CACHE_PATH": cache}

    def offer(self, identity, file):
        self.files[f"/buildid/{identity}/debuginfo"] = file.read_bytes()
        file.unlink()

    def strip(self, binary):
        split_debug_file(binary, binary.with_suffix(".served"))
        self.offer(build_id(binary), binary.with_suffix(".served"))


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "cache") as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.finished.set()
        running.shutdown()


def has_lines(text):
    return all(place in text for place in expected_inlining()[0])


def test_a_report_downloads_a_file_once_and_says_so(tmp_path, server):
    binary, saved = malloc_snapshot(tmp_path)
    server.strip(binary)
    first, second = (leakscan("report", saved, env=server.env) for _ in range(2))
    assert first.stderr == "leakscan: downloading debug information for inlined\n"
    assert has_lines(first.stdout) and second == (0, first.stdout, "")
    assert len(server.asked) == 1


def test_a_difference_downloads_the_shared_file_too(tmp_path, server):
    binary, saved, shared = shared_by_dwz(tmp_path)
    server.strip(binary)
    server.offer(build_id(shared), shared)
    empty = Profile().save(tmp_path)
    assert has_lines(leakscan("diff", empty, saved, env=server.env).stdout)


def test_a_file_of_another_build_is_refused(tmp_path, server):
    binary, saved = malloc_snapshot(tmp_path)
    split_debug_file(binary, tmp_path / "unused")
    server.offer(build_id(binary), build(C_SOURCE, tmp_path, "-O1", link=[], name="other"))
    outcome = leakscan("report", saved, env=server.env)
    assert outcome.status == 0 and server.asked and "inlined.c" not in outcome.stdout


@pytest.mark.parametrize("stalls, limit", [("before", "DEBUGINFOD_TIMEOUT"),
                                           ("during", "DEBUGINFOD_MAXTIME")])
def test_a_slow_server_costs_only_the_time_limit(tmp_path, server, stalls, limit):
    binary, saved = malloc_snapshot(tmp_path)
    server.strip(binary)
    server.stalls = stalls
    outcome = leakscan("report", saved, env=server.env | {limit: 1})
    assert outcome.status == 0 and "Direct leak" in outcome.stdout
    assert "failed for inlined, and is not asked again: it took too long" in outcome.stderr
    server.stalls = None
    assert has_lines(leakscan("report", saved, env=server.env).stdout)


def test_only_a_look_at_a_result_uses_the_network(tmp_path, server):
    binary = build(C_SOURCE, tmp_path)
    server.strip(binary)
    saved = tmp_path / "saved.json"
    assert leakscan("run", "--save", saved, "--", binary, env=server.env).status == 23
    assert leakscan("report", saved, "--format=suppressions", env=server.env).status == 0
    assert server.asked == []
    assert has_lines(leakscan("report", saved, env=server.env).stdout)
