import fsspec
import pytest
from fsspec.asyn import AsyncFileSystem

from eonlog.events.records import CorruptLog, Head
from eonlog.events.store.archive import Archive, ArchiveUnavailable


class Buckets(AsyncFileSystem):
    """Like s3fs, it raises the same error for a missing bucket as for a missing file."""

    protocol = "buckets"

    async def _cat_file(self, path, **_):
        raise FileNotFoundError(path)

    async def _exists(self, path, **_):
        return path == "matches"

    async def _ls(self, path, **_):
        return [f"{path}/token", *([f"{path}/cd"] if path == "matches/eonlog" else [])]


@pytest.mark.parametrize(
    ("bucket", "error", "cause"),
    [("matches", CorruptLog, "its file is missing"), ("typo", ArchiveUnavailable, "bucket typo does not exist")],
)
def test_a_missing_bucket_is_not_blamed_on_a_match(bucket, error, cause):
    fsspec.register_implementation("buckets", Buckets, clobber=True)
    with pytest.raises(error, match=cause):
        Archive(f"buckets://{bucket}/eonlog").read("m_1", Head(1, "ab" * 32))


def test_an_archive_with_no_match_at_all_is_not_blamed_on_one():
    fsspec.register_implementation("buckets", Buckets, clobber=True)
    with pytest.raises(ArchiveUnavailable, match="archive is empty"):
        Archive("buckets://matches/typo").read("m_1", Head(1, "ab" * 32))
