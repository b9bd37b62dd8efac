"""A report as tables in a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from eonlog.games.kit import joined
from eonlog.simulation.comparison import Comparison
from eonlog.simulation.figures import DIFFERENCE_HEADINGS, Share
from eonlog.simulation.report import CPU_HEADINGS, OUTCOME_LABELS, Report, Standing


def terminal_report(report: Report) -> Iterator[RenderableType]:
    yield Text(report.heading, "bold")
    for name, value in report.terms.items():
        yield Text(f"{name}: {value}")
    interval = f"{report.confidence:.0%} interval"
    standing = ["Wins", interval, "Fair share", "Mean score"]
    yield _table(["Seat", *standing], ([str(each.seat), *_standing(each)] for each in report.by_seat))
    yield _table(["Bot", *standing], ([each.bot, *_standing(each)] for each in report.by_bot))
    yield _table(CPU_HEADINGS, ([each.bot, *each.cpu_figures] for each in report.by_bot))
    yield _table(
        ["Length", "Least", "10%", "Median", "Mean", "90%", "Most"],
        (
            [unit.capitalize(), *(f"{n:g}" for n in (each.min, each.p10, each.median, each.mean, each.p90, each.max))]
            for unit, each in report.length.items()
        ),
    )
    for heading, shares in (("Ending", report.endings), ("Result", report.results)):
        rows = ([OUTCOME_LABELS.get(name, name), f"{each.count:.0f}", *_share(each)] for name, each in shares.items())
        yield _table([heading, "Matches", "Share", interval], rows)
    if not report.cards:
        yield Text("This game does not say which cards a seat uses.")
        return
    yield _table(
        ["Card", "Kind", "Uses", "In matches", "Win rate", interval],
        (
            [each.name, each.kind, str(each.uses), f"{each.matches.share:.1%}", *_share(each.wins)]
            for each in report.cards
        ),
        words=2,
    )
    unused = [card.name for card in report.cards if not card.uses]
    yield Text(f"Never used: {joined(unused)}." if unused else "Every card was used.")


def terminal_comparison(comparison: Comparison) -> Iterator[RenderableType]:
    yield Text(f"\n{comparison.heading}", "bold")
    yield Text(comparison.legend)
    for section in comparison.sections():
        rows = ([name, *each.cells(section.of_shares)] for name, each in section.rows.items())
        yield _table([section.heading, *DIFFERENCE_HEADINGS], rows)


def _share(share: Share | None) -> list[str]:
    return [f"{share.share:.1%}", share.interval] if share else ["", ""]


def _standing(standing: Standing) -> list[str]:
    return [*_share(standing.wins), f"{standing.fair_share:.1%}", f"{standing.mean_score:.1f}"]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> Table:
    """The first `words` columns hold words, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="left" if place < words else "right", no_wrap=place >= words, overflow="fold")
    for row in rows:
        # As `Text`, so that brackets in a card's name are not read as markup.
        table.add_row(*map(Text, row))
    return table
