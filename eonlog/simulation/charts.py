"""Charts as inline SVG. Their colours come from the page's style sheet."""

from html import escape

from eonlog.games.kit import plural
from eonlog.simulation.figures import Bin, Share, Spread

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 340, 170, 40, 12, 26
_MOST_LABELS = 7


def share_bar(share: Share, fair: float | None = None) -> str:
    """A bar on a scale of 0 to 100%, with a whisker for its interval and a dashed line at the fair share."""
    label = f"{share.share:.1%}, from {share.interval}"
    low, high = f"{share.low:.2%}", f"{share.high:.2%}"
    shapes = [
        '<rect class="track" y="4" width="100%" height="14"/>',
        f'<rect class="bar" y="4" width="{share.share:.2%}" height="14"/>',
        f'<line class="whisker" x1="{low}" x2="{high}" y1="11" y2="11"/>',
        *(f'<line class="whisker" x1="{end}" x2="{end}" y1="7" y2="15"/>' for end in (low, high)),
    ]
    if fair is not None:
        shapes.append(f'<line class="fair" x1="{fair:.2%}" x2="{fair:.2%}" y1="0" y2="22"/>')
    return f'<svg class="share" height="22" role="img"><title>{label}</title>{"".join(shapes)}</svg>'


def histogram(spread: Spread, unit: str) -> str:
    bins = spread.histogram
    tallest = max(each.matches for each in bins)
    step, floor = (_WIDTH - _LEFT) / len(bins), _HEIGHT - _BOTTOM
    scale = (floor - _TOP) / tallest
    shapes = []
    for level in sorted({0, tallest // 2, tallest}):
        y = floor - level * scale
        shapes.append(f'<line class="grid" x1="{_LEFT}" x2="{_WIDTH}" y1="{y:.1f}" y2="{y:.1f}"/>')
        shapes.append(f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{level}</text>')
    for place, each in enumerate(bins):
        x, height = _LEFT + place * step, each.matches * scale
        shapes.append(
            f'<rect class="bar" x="{x + 1:.1f}" y="{floor - height:.1f}" width="{step - 2:.1f}" height="{height:.1f}">'
            f"<title>{_bin_label(each, unit)}</title></rect>"
        )
        if place % -(-len(bins) // _MOST_LABELS) == 0:
            # A bar for one value has it under its middle; a bar for a range starts at its label.
            middle = x + step / 2 if each.first == each.last else x
            shapes.append(f'<text x="{middle:.1f}" y="{floor + 17}" text-anchor="middle">{each.first}</text>')
    title = f"<title>Matches by number of {escape(unit)}</title>"
    return f'<svg class="histogram" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img">{title}{"".join(shapes)}</svg>'


def _bin_label(each: Bin, unit: str) -> str:
    span = each.first if each.first == each.last else f"{each.first} to {each.last}"
    return f"{span} {escape(unit)}: {plural(each.matches, 'match', 'matches')}"
