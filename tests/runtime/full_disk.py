"""`python -m tests.runtime.full_disk FOLDER`, with mounts of its own: a whole service on a disk that really fills."""

import sys
from pathlib import Path

from eonlog.runtime.disks import is_in_memory
from tests.support.processes import Server, eventually
from tests.support.surroundings import SmallDisk


def main(folder):
    disk = SmallDisk(folder / "small disk", 16)
    server = Server(disk.folder / "my games")
    server.log = folder / "serve.log"
    assert is_in_memory(server.data)
    with server, server.player() as ada:
        match_id = ada.post("/v1/matches", json={"game": "epoch", "seats": ["open", "bot:random"]}).json()["id"]
        path = f"/v1/matches/{match_id}"
        receipt = ada.post(f"{path}/join").json()["receipt"]
        with disk.full():
            eventually(lambda: "is full" in server.log.read_text())
            doctor = server.run("doctor")
            assert doctor.returncode in (1, 2) and "is full" in doctor.stdout + doctor.stderr, doctor
            assert "Traceback" not in doctor.stderr
            eventually(lambda: ada.get("/readyz").status_code == 503)
        eventually(lambda: ada.get("/readyz").status_code == 200)
        eventually(lambda: ada.post(f"{path}/resign").status_code == 200)
        assert receipt["sig"] in ada.get(f"{path}/export").text
    assert (server.process.returncode, "Traceback" in server.log.read_text()) == (0, False)

    with disk.full():
        refused = server.run("serve", "--port", 0)
    assert refused.returncode == 2 and "is full" in refused.stderr and "Traceback" not in refused.stderr, refused


if __name__ == "__main__":
    main(Path(sys.argv[1]))
