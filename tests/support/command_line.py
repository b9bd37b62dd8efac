"""`eonlog` run in this process."""

from click.testing import CliRunner

from eonlog.cli import main


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def saved(export, folder, name=None):
    path = folder / (name or f"{export.match}.jsonl")
    path.write_bytes(export.to_bytes())
    return path
