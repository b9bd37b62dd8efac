"""The two versions that are compared: this checkout, and a commit that is installed once into the user's cache."""

import compileall
import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import click

CHECKOUT = Path(__file__).resolve().parent.parent
SAVED_COMMIT = (CHECKOUT / "benchmarks" / "saved-commit.txt").read_text().strip()
THIS_PROGRAM = Path(sys.executable).with_name("eonlog")


def prepare_checkout() -> None:
    """Compile it, as pip does a commit, so that neither side is timed while it compiles."""
    package = CHECKOUT / "eonlog"
    found = subprocess.run([sys.executable, "-P", "-c", "import eonlog; print(*eonlog.__path__)"], capture_output=True)
    if Path(os.fsdecode(found.stdout.strip())).resolve() != package:
        raise click.ClickException(f"Install this checkout first: {sys.executable} -m pip install --editable '.[dev]'")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in (package, *filter(Path.is_symlink, package.iterdir())):  # compileall follows no symlink.
        compileall.compile_dir(folder, quiet=1)


def program_of(commit: str) -> Path:
    """Its `eonlog` command, with its own pinned libraries, on the Python that runs this."""
    git = ["git", "-C", str(CHECKOUT)]
    found = subprocess.run([*git, "rev-parse", "--verify", f"{commit}^{{commit}}"], capture_output=True, text=True)
    if found.returncode:
        raise click.ClickException(f"This repository has no commit {commit}.")
    full_hash, python = found.stdout.strip(), sha256(f"{sys.base_prefix} {sys.version}".encode()).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "eonlog" / "benchmarks" / f"{full_hash[:12]}-{python[:8]}"
    if not (folder / "ready").exists():
        print(f"  Installing {commit} into {folder}, this once.", flush=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        (source := folder / "source").mkdir()
        subprocess.run(
            ["tar", "-x"], input=subprocess.check_output([*git, "archive", full_hash]), cwd=source, check=True
        )
        options = ["--quiet", "--disable-pip-version-check", "--constraint", "constraints.txt"]
        subprocess.run([str(folder / "bin" / "pip"), "install", *options, "."], cwd=source, check=True)
        (folder / "ready").touch()
    return folder / "bin" / "eonlog"
