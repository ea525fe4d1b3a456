"""Starts nginx or Redis behind a launcher, uses it on the loopback address, and ends it."""
import os
import shutil
import signal
import socket
import subprocess

from harness import BASE_ENV, Outcome
from trials import wait_until

NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
NGINX_SETTINGS = """
daemon off; pid nginx.pid; worker_processes 2; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server { listen 127.0.0.1:%d; return 200 "served"; }
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def ask(port, request):
    with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read().decode()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def serve(argv, folder, port, talk, meanwhile):
    """Starts a server, lets `talk` use it, and asks it to end."""
    with open(folder / "errors", "w+", encoding="utf-8") as errors:
        server = subprocess.Popen(argv, cwd=folder, env=BASE_ENV, stdout=subprocess.DEVNULL,
                                  stderr=errors, start_new_session=True)
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None, (folder / "errors").read_text()
            answers = talk()
            meanwhile(server.pid)
            server.terminate()
            return Outcome(server.wait(300), answers, (folder / "errors").read_text())
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


def use_nginx(launcher, folder, meanwhile=lambda pid: None):
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX_SETTINGS % port)
    return serve([*launcher, NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder, port,
                 lambda: "".join(ask(port, b"GET / HTTP/1.0\r\n\r\n")[-6:] for _ in range(200)),
                 meanwhile)


def use_redis(launcher, folder, meanwhile=lambda pid: None):
    def talk():
        answers = ask(port, b"FLUSHALL\r\n" + b"RPUSH list item\r\n" * 1000 +
                      b'EVAL "return 6 * 7" 0\r\nBGSAVE\r\nQUIT\r\n')
        wait_until(lambda: "bgsave_in_progress:0" in ask(port, b"INFO\r\nQUIT\r\n"))
        return answers

    port = free_port()
    return serve([*launcher, "redis-server", "--bind", "127.0.0.1", "--port", str(port)], folder,
                 port, talk, meanwhile)
