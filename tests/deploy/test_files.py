"""Each file in deploy/, checked with its own tool. A test is skipped where its tool is missing."""

import re
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import httpx
import orjson
import pytest

from eonlog.cli import main
from eonlog.cli.checkup import Level
from eonlog.cli.checkup.servers import examine_servers
from eonlog.events.redis.connection import connect
from eonlog.service.limits.addresses import Addresses
from eonlog.settings import Settings
from tests.support.processes import Server, clean_environment, eventually, free_port
from tests.support.surroundings import Certificate
from tests.support.topologies import Node

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
VARIABLES = {f"EONLOG_{setting.name.upper()}" for setting in fields(Settings)}


def tool(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"{name} is not installed")


def run(*line, **kwargs):
    ran = subprocess.run(line, capture_output=True, text=True, timeout=120, env=clean_environment(), **kwargs)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran


def parse_command(words):
    main.get_command(None, words[0]).make_context(words[0], list(words[1:]))


def compose_services(*options):
    has_plugin = shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    compose = ["docker", "compose"] if has_plugin else [tool("docker-compose")]
    return orjson.loads(run(*compose, "-f", DEPLOY / "compose.yaml", *options, "config", "--format", "json").stdout)


def test_compose_passes_on_every_setting(tmp_path):
    given = {name: f"value-of-{name}" for name in VARIABLES - {"EONLOG_DATA", "EONLOG_HOST", "EONLOG_PORT"}}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in given.items()))
    services = compose_services("--env-file", tmp_path / ".env")["services"]
    for name in ("api", "worker"):
        assert {variable: services[name]["environment"].get(variable) for variable in given} == given


def test_compose_tells_apart_the_callers_behind_a_proxy_on_the_host():
    stack = compose_services()
    (network,) = stack["networks"]["default"]["ipam"]["config"]
    api = stack["services"]["api"]
    addresses = Addresses(Settings.from_environment(api["environment"]).networks("trusted_proxies"))
    assert addresses.of(network["gateway"], "203.0.113.9") == "203.0.113.9"
    assert addresses.of("198.51.100.1", "203.0.113.9") == "198.51.100.1"
    assert [port["host_ip"] for port in api["ports"]] == ["127.0.0.1"]


def test_compose_gives_the_api_and_the_workers_one_keyring_and_archive():
    services = compose_services()["services"]
    assert set(services) == {"api", "worker", "redis", "prometheus"}
    api, worker = services["api"], services["worker"]
    assert (api["environment"], api["volumes"]) == (worker["environment"], worker["volumes"])
    assert {name for name in api["environment"] if name.startswith("EONLOG_")} <= VARIABLES
    settings = Settings.from_environment(api["environment"])
    assert {str(Path(path).parent) for path in (settings.keyring, settings.archive)} == {api["volumes"][0]["target"]}
    assert (settings.data, api["volumes"][0]["type"]) == (api["volumes"][0]["target"], "volume")
    for service in (api, worker):
        parse_command(service["command"])
        assert Path(service["build"]["context"], service["build"]["dockerfile"]).is_file()
    assert "ports" not in services["redis"]
    mounted = [volume for service in services.values() for volume in service["volumes"] if volume["type"] == "bind"]
    assert [Path(volume["source"]).is_file() for volume in mounted] == [True] * 3


def test_compose_backs_up_to_a_volume_of_its_own_or_to_the_folder_that_is_named(tmp_path):
    def backup_of(settings):
        (tmp_path / ".env").write_text(settings)
        worker = compose_services("--env-file", tmp_path / ".env")["services"]["worker"]
        target = Settings.from_environment(worker["environment"]).backup_to
        return [(each["type"], each["source"]) for each in worker["volumes"] if each["target"] == target]

    assert backup_of("") == [("volume", "backup")]
    assert backup_of("COMPOSE_BACKUP=/mnt/other") == [("bind", "/mnt/other")]
    assert backup_of("EONLOG_BACKUP_TO=") == []


def test_the_image_gets_every_layer_and_does_not_run_as_root():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copied = {name for names in re.findall(r"^COPY (?!--)(.+) \S+$", dockerfile, re.M) for name in names.split()}
    layers = {path.resolve().name for path in (ROOT / "eonlog").iterdir() if path.is_symlink()}
    assert copied == {"eonlog", "pyproject.toml", "constraints.txt", "README.md", "clients/js/src", *layers}
    assert copied == set(re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.M))
    assert re.findall(r"^USER (.+)$", dockerfile, re.M) == ["10001:10001"]


def test_systemd_accepts_the_units(tmp_path):
    for name in ("eonlog-api.service", "eonlog-worker.service"):
        unit = (DEPLOY / "systemd" / name).read_text()
        parse_command(re.search(r"^ExecStart=\S+ (.+)$", unit, re.M)[1].split())
        (tmp_path / name).write_text(unit.replace("/opt/eonlog/bin/eonlog", sys.executable))
        assert name not in run(tool("systemd-analyze"), "verify", tmp_path / name).stderr  # A typo only warns.
    variables = dict(re.findall(r"^(\w+)=(.*)$", (DEPLOY / "systemd/eonlog.env").read_text(), re.M))
    assert set(variables) <= VARIABLES
    settings = Settings.from_environment(variables)
    assert settings.redis
    assert f"\nReadWritePaths=-{settings.backup_to}\n" in (DEPLOY / "systemd/eonlog-worker.service").read_text()


def test_redis_with_our_configuration_passes_every_check(tmp_path):
    node = Node(tmp_path)
    (node.folder / "redis.conf").write_text(f"{(DEPLOY / 'redis.conf').read_text()}port {node.port}\n")
    try:
        findings = list(examine_servers(connect(node.start().url), Settings(redis=node.url)))
    finally:
        node.kill()
    assert {finding.level for finding in findings} == {Level.OK}


def test_promtool_accepts_the_configuration_the_alerts_and_the_metrics(real_world):
    promtool = tool("promtool")
    run(promtool, "check", "config", DEPLOY / "prometheus.yml")
    run(promtool, "test", "rules", Path(__file__).with_name("alerts_test.yml"))
    real_world.play(*real_world.start("epoch", clock={"seconds": 1}), moves=1)
    real_world.clock.advance(2)
    real_world.work()
    metrics = real_world.spectator.get("/metrics").text
    run(promtool, "check", "metrics", input=metrics)
    watched = set(re.findall(r"eonlog_\w+", (DEPLOY / "alerts.yml").read_text()))
    assert watched <= set(re.findall(r"^eonlog_\w+", metrics, re.M))


def test_nginx_speaks_tls_lets_a_stream_through_and_hides_the_metrics(tmp_path):
    program, port, plain_port, certificate = tool("nginx"), free_port(), free_port(), Certificate(tmp_path)
    server = Server(tmp_path / "data", "--no-workers")
    site = (DEPLOY / "nginx.conf").read_text()
    for shipped, ours in {
        "listen 80": f"listen 127.0.0.1:{plain_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/eonlog/tls/fullchain.pem": str(certificate.file),
        "/etc/eonlog/tls/privkey.pem": str(certificate.key),
    }.items():
        site = site.replace(shipped, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {''.join(f'{kind}_temp_path {tmp_path}/{kind};' for kind in kinds)}\n"
        f"{site.replace('127.0.0.1:8000', f'127.0.0.1:{server.port}')}}}"
    )
    line = [program, "-p", tmp_path, "-e", tmp_path / "error.log", "-c", tmp_path / "nginx.conf"]
    run(*line, "-t")
    trust = ssl.create_default_context(cafile=certificate.file)
    transport = httpx.HTTPTransport(verify=trust, local_address="127.0.0.1")
    http = httpx.Client(base_url=f"https://localhost:{port}", transport=transport, timeout=30, trust_env=False)

    def health():
        with suppress(httpx.ConnectError):
            return http.get("/healthz")

    with subprocess.Popen(line) as nginx, http:
        try:
            with server:
                assert eventually(health).status_code == 200
                assert health().headers["Strict-Transport-Security"].startswith("max-age=")
                plain = http.post(f"http://127.0.0.1:{plain_port}/v1/players?a=b", json={"name": "Ada"})
                assert (plain.status_code, plain.headers["Location"]) == (
                    301,
                    "https://eonlog.example.org/v1/players?a=b",
                )
                token = http.post("/v1/players", json={"name": "Ada"}).json()["token"]
                http.headers["Authorization"] = f"Bearer {token}"
                match = http.post("/v1/matches", json={"game": "epoch", "seats": ["open", "open"]}).json()["id"]
                with http.stream("GET", f"/v1/matches/{match}/stream") as stream:
                    assert stream.headers["Content-Encoding"] == "gzip"
                    lines = stream.iter_lines()
                    assert "id: 1" in lines
                    http.post(f"/v1/matches/{match}/join").raise_for_status()
                    assert "id: 2" in lines
                for path in ("/metrics", "/%6detrics", f"https://localhost:{port}//metrics"):
                    assert http.get(path).json()["code"] == "not_found"
                large = http.post("/v1/players", content=b" " * 65537)
                assert (large.json()["code"], large.headers["Access-Control-Allow-Origin"]) == ("too_large", "*")
                assert "Access-Control-Allow-Origin" not in health().headers
            down = health()
            assert (down.status_code, down.json()["code"], down.headers["Retry-After"]) == (503, "unavailable", "1")
            assert down.headers["Access-Control-Allow-Origin"] == "*"
            assert down.headers["Access-Control-Expose-Headers"] == "Retry-After"
            preflight = http.options("/v1/me", headers={"Access-Control-Request-Headers": "authorization"})
            assert (preflight.status_code, preflight.headers["Access-Control-Allow-Headers"]) == (204, "authorization")
        finally:
            nginx.terminate()
