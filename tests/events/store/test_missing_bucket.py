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


@pytest.mark.parametrize(
    ("bucket", "error", "cause"),
    [("matches", CorruptLog, "its file is missing"), ("typo", ArchiveUnavailable, "bucket typo does not exist")],
)
def test_a_missing_bucket_is_not_blamed_on_a_match(bucket, error, cause):
    fsspec.register_implementation("buckets", Buckets, clobber=True)
    with pytest.raises(error, match=cause):
        Archive(f"buckets://{bucket}/eonlog").read("m_1", Head(1, "ab" * 32))
