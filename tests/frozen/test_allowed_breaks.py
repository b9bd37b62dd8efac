"""A break gets through only if CHANGELOG.md lists it, and only that break does."""

from dataclasses import replace

import pytest

from tests.frozen import breaks
from tests.frozen.allowed_breaks import ALLOWED, Break, breaking_changes, not_allowed
from tests.frozen.release import RELEASE_1_0, RELEASE_1_1

LISTED = Break("2.0.0", "Feed cursors of 1.1 expire", "GET /v1/feed is gone")


def test_a_listed_break_excuses_its_own_differences_and_no_others():
    differences = ["GET /v1/feed is gone", "GET /v1/keys is gone", "GET /v1/feed is gone too"]
    assert not_allowed(differences, RELEASE_1_1, [LISTED]) == differences[1:]


@pytest.mark.parametrize("change", [{"entry": "The feed is gone"}, {"entry": "Feed cursors"}, {"version": "1.1"}])
def test_a_break_that_its_version_does_not_list_fails(change):
    with pytest.raises(AssertionError, match="does not list"):
        not_allowed([], RELEASE_1_0, [replace(LISTED, **change)])


def test_only_the_items_under_breaking_changes_count():
    changelog = (
        "## 3.0\n### New\n- **Praised.** a\n### Breaking changes\n- **Listed.** See **Mentioned**.\n"
        "### Upgrading\n- **Advised.** b\n## 2.0\n### Breaking changes\n- **Earlier.** c\n"
    )
    assert breaking_changes(changelog, "3.0") == ["Listed"]
    assert breaking_changes(changelog, "2.0") == ["Earlier"]
    assert breaking_changes(changelog, "2") == []


@pytest.mark.parametrize(
    ("release", "sentence", "is_allowed"),
    [
        (RELEASE_1_0, "Erased player 0 resigns.", True),
        (RELEASE_1_0, "Erased player 1 resigns.", False),
        (RELEASE_1_0, "Erased player 0 wins.", False),
        (RELEASE_1_1, "Erased player 0 resigns.", False),
    ],
    ids=str,
)
def test_the_erased_players_name_may_differ_from_release_1_0_alone(release, sentence, is_allowed):
    question = "nobody /v1/matches/m_1/events?limit=1000"
    (line,) = breaks.in_answer({question: {"text": "Seat 0 resigns."}}, {question: {"text": sentence}})
    assert not_allowed([line], release, ALLOWED) == ([] if is_allowed else [line])
