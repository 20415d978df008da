import http.client
import os
import shutil
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack, closing
from functools import partial

import psutil
import pytest
from processes import MAILLON, serving, wait_for

NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /maillon/ {{ proxy_pass http://127.0.0.1:{upstream}/; {headers} }}
  }}
}}"""
HEADERS = (
    "proxy_set_header X-Forwarded-Host $http_host; proxy_set_header X-Forwarded-Proto $scheme;"
    "proxy_set_header X-Forwarded-Prefix /maillon;"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "--no-learning") as server:
        yield server


def call(connection, method, path, body=None, **headers):
    with closing(connection):
        headers |= {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def test_stalled_connections_do_not_stop_health(server):
    with ExitStack() as stack:
        for _ in range(150):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            stalled.sendall(b"POST /chains/predict HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
        assert call(connection, "GET", "/health")[0] == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:5050"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_machine_and_its_own_page_are_answered(server, headers, status):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    assert call(connection, "POST", "/try", "text=oui", **headers)[0] == status


def test_a_browser_is_told_that_the_address_is_right(server):
    status, text = server.call("/chains")
    assert (status, "This address is right" in text) == (200, True)


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
@pytest.mark.parametrize("has_headers", [True, False])
def test_behind_a_tls_proxy_the_addresses_and_the_form_work(tmp_path, has_headers):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    origin = f"https://localhost:{port}"
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = ["-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run([*certify.split(), *files], cwd=tmp_path, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    public = () if has_headers else ("--public-url", f"{origin}/maillon")
    with serving(tmp_path, "--no-learning", "--secret", "s3", *public) as server:
        settings = NGINX.format(port=port, upstream=server.port, headers=HEADERS * has_headers)
        (tmp_path / "nginx.conf").write_text(settings, "utf-8")
        with subprocess.Popen(
            ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        ) as proxy:
            try:
                wait_for((tmp_path / "nginx.pid").exists, 20)
                secure = http.client.HTTPSConnection("localhost", port, context=trust)
                page = call(secure, "GET", "/maillon/s3/")[1]
                tried = call(secure, "POST", "/maillon/s3/try", "text=la+gare", Origin=origin)
            finally:
                proxy.terminate()
    assert f"{origin}/maillon/s3/chains" in page and 'action="/maillon/s3/try"' in page
    assert tried[0] == 200


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_ctrl_c_during_start_up_prints_nothing():
    command = [MAILLON, "serve", "--port", "0", "--no-learning"]
    # A test run that was started in the background ignores the signal, and so would its child.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        wait_for(lambda: psutil.Process(process.pid).memory_info().rss > 40e6)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
