import pytest

from tests.chaos.loss import run_loss


@pytest.mark.slow
def test_a_data_folder_that_is_destroyed_under_load_loses_ten_seconds_at_most(tmp_path):
    assert run_loss(None, tmp_path, seed=1, moments=2, say=print) == []
