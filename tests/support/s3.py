"""SeaweedFS as a real S3 server on loopback. `micromamba install -c conda-forge seaweedfs` provides its `weed`."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.processes import clean_environment, eventually
from tests.support.topologies import lasting_port

KEY, SECRET = "dummy-key", "dummy-secret"
_ADMINISTRATOR = "dummy-administrator"

needs_s3 = pytest.mark.skipif(not (shutil.which("weed") or os.environ.get("CI")), reason="needs SeaweedFS's `weed`")


def files_at(endpoint):
    """The server's files, as its administrator sees them."""
    import s3fs

    options = {"endpoint_url": endpoint, "config_kwargs": {"proxies": {}}, "use_listings_cache": False}
    return s3fs.S3FileSystem(key=_ADMINISTRATOR, secret=SECRET, **options)


@contextmanager
def s3_server(folder):
    """Gives the environment of a process that may use the bucket `matches`, and looks nowhere else for credentials."""
    folder.mkdir()
    # The service is no administrator, for whom SeaweedFS would make a missing bucket.
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": SECRET}], "actions": actions}
        for key, actions in ((_ADMINISTRATOR, ["Admin"]), (KEY, ["Read", "Write", "List"]))
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": lasting_port() for part in parts for kind in ("", ".grpc")}
    options = ports | {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false"}
    options |= {"s3": "true", "s3.config": folder / "s3.json", "s3.port.iceberg": 0, "master.volumeSizeLimitMB": 256}
    options |= {"volume.max": 32, "filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    without_aws = {name: value for name, value in clean_environment().items() if not name.startswith("AWS_")}
    environment = without_aws | {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    files = files_at(endpoint)

    def is_up():
        with suppress(Exception):
            files.makedirs("matches", exist_ok=True, timeout=5)
            for name in ("first", "second"):  # After its first write, it holds the others until it is 15 s old.
                files.pipe_file(f"matches/{name}", b"data", timeout=5)
            return True

    with (folder / "weed.log").open("w") as log:
        line = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
        process = subprocess.Popen(line, cwd=folder, env=without_aws, stdout=log, stderr=log)
    try:
        eventually(is_up, 90)
        yield environment
    finally:
        process.kill()
        process.wait()
