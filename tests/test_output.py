import sys

import click
import pytest

from eonlog.output import progress


def bar_of(capsys, monkeypatch, terminals, steps=4, as_json=False, **options):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(getattr(sys, name), "isatty", lambda name=name: name in terminals)
    with click.Context(click.Command("rate")) as command:
        command.params["as_json"] = as_json
        with progress("ratings", 4, **options) as advance:
            click.echo("a result")
            for _ in range(steps):
                advance()
    return capsys.readouterr()


@pytest.mark.parametrize("steps", [2, 6])
def test_a_bar_whose_total_was_an_estimate_ends_full(steps, capsys, monkeypatch):
    printed = bar_of(capsys, monkeypatch, ["stderr"], steps, prints=True)
    assert "100%" in printed.err
    assert f"{steps}/{steps}" in printed.err
    assert printed.out == "a result\n"


@pytest.mark.parametrize(
    ("terminals", "options"),
    [(["stdout"], {}), (["stderr"], {"as_json": True}), (["stdout", "stderr"], {"prints": True})],
    ids=["in a pipe", "with --json", "among printed lines"],
)
def test_there_is_no_bar(terminals, options, capsys, monkeypatch):
    assert bar_of(capsys, monkeypatch, terminals, **options) == ("a result\n", "")
