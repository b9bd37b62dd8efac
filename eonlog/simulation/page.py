"""A report as one HTML file that needs no script, font or network."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from eonlog.games.kit import joined
from eonlog.simulation.charts import histogram, share_bar
from eonlog.simulation.comparison import Comparison
from eonlog.simulation.figures import DIFFERENCE_HEADINGS, Share, Spread
from eonlog.simulation.report import CPU_HEADINGS, OUTCOME_LABELS, CardRecord, Report, Standing


def html_report(report: Report, comparison: Comparison | None = None) -> str:
    terms = "".join(f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in report.terms.items())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(report.heading)}</title>
<style>{files("eonlog.simulation").joinpath("page.css").read_text("utf-8")}</style>
<main>
<h1>{escape(report.heading)}</h1>
<dl>{terms}</dl>
<h2>Who wins</h2>
<p>Bars run from 0 to 100%. A whisker is the {report.confidence:.0%} Wilson interval, and a dashed line the fair share.
Bots move on by one seat with every match. Those who win together share one win.</p>
{_standings("Seat", {f"Seat {each.seat}": each for each in report.by_seat})}
{_standings("Bot", {each.bot: each for each in report.by_bot})}
<h2>How long bots think</h2>
{_table(CPU_HEADINGS, ((each.bot, each.cpu_figures) for each in report.by_bot))}
<h2>How long matches last</h2>
<div class="pair">{"".join(_length(spread, unit) for unit, spread in report.length.items())}</div>
<h2>How they end</h2>
{_outcomes("Ending", report.endings)}
{_outcomes("Result", report.results)}
<h2>Cards</h2>
{_cards(report)}
{_comparison(comparison) if comparison else ""}
</main>
</html>
"""


def _table(headings: Sequence[str], rows: Iterable[tuple[str, Sequence[str]]]) -> str:
    """Each row is its name, as text, and its cells, as HTML."""
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    body = "\n".join(
        f'<tr><th scope="row">{escape(name)}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, cells in rows
    )
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'


def _share(share: Share | None, fair: float | None = None) -> list[str]:
    return [share_bar(share, fair), f"{share.share:.1%}", share.interval] if share else ["", "", ""]


def _standings(heading: str, standings: Mapping[str, Standing]) -> str:
    rows = (
        (name, [*_share(each.wins, each.fair_share), f"{each.fair_share:.1%}", f"{each.mean_score:.1f}"])
        for name, each in standings.items()
    )
    return _table([heading, "", "Wins", "Interval", "Fair share", "Mean score"], rows)


def _outcomes(heading: str, shares: Mapping[str, Share]) -> str:
    rows = ((OUTCOME_LABELS.get(name, name), [*_share(each), f"{each.count:.0f}", ""]) for name, each in shares.items())
    return _table([heading, "", "Share", "Interval", "Matches", ""], rows)


def _comparison(comparison: Comparison) -> str:
    tables = (
        _table(
            [section.heading, *DIFFERENCE_HEADINGS],
            ((name, each.cells(section.of_shares)) for name, each in section.rows.items()),
        )
        for section in comparison.sections()
    )
    return f"<h2>{escape(comparison.heading)}</h2>\n<p>{escape(comparison.legend)}</p>\n{''.join(tables)}"


def _length(spread: Spread, unit: str) -> str:
    caption = f"<b>Matches by {escape(unit)}</b><br>Median {spread.median:g}; middle 80%: {spread.p10} to {spread.p90}"
    return f"<figure><figcaption>{caption}</figcaption>{histogram(spread, unit)}</figure>"


def _cards(report: Report) -> str:
    if not report.cards:
        return "<p>This game does not say which cards a seat uses.</p>"
    unused = [card.name for card in report.cards if not card.uses]
    parts = [
        "<p>A card's win rate is that of the seats that played, bought or won it. A seat that is ahead can afford more"
        " cards, so compare a card with others of its kind.</p>",
        f"<p><b>Never used:</b> {escape(joined(unused))}.</p>" if unused else "<p><b>Every card was used.</b></p>",
    ]
    fair = report.by_seat[0].fair_share
    for kind, cards in groupby(report.cards, lambda card: card.kind):
        rows = (
            (card.name, [*_share(card.wins, fair), str(card.uses), f"{card.matches.share:.1%}"])
            for card in sorted(cards, key=_win_rate, reverse=True)
        )
        parts.append(
            _table([kind.replace("-", " ").capitalize(), "", "Win rate", "Interval", "Uses", "In matches"], rows)
        )
    return "\n".join(parts)


def _win_rate(card: CardRecord) -> float:
    return card.wins.share if card.wins else -1
