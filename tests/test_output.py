import pytest

from eonlog.output import progress


@pytest.mark.parametrize("steps", [2, 6])
def test_a_bar_whose_total_was_an_estimate_ends_full(steps, capsys):
    with progress("ratings", 4) as advance:
        for _ in range(steps):
            advance()
    shown = capsys.readouterr().err.split()
    assert (shown[-3], shown[-1]) == ("100%", f"{steps}/{steps}")
