"""DuckDB, as every part of the analysis opens it."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import duckdb

Database: TypeAlias = duckdb.DuckDBPyConnection

PARQUET = "(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 50000)"
"""A row group is held in memory as it is written."""


def connect(scratch: Path, threads: int) -> Database:
    """It spills to `scratch`, and fetches no extension by itself."""
    settings = {"temp_directory": str(scratch / "spill"), "threads": threads, "autoinstall_known_extensions": False}
    database = duckdb.connect(config={name: str(value) for name, value in settings.items()})
    database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return database


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def file_list(paths: Iterable[Path]) -> str:
    """DuckDB would take a bracket or star in a name for a pattern."""
    return f"[{', '.join(quoted(glob.escape(str(path.resolve()))) for path in paths)}]"


def parquet(paths: Iterable[Path]) -> str:
    return f"read_parquet({file_list(paths)}, hive_partitioning = false)"
