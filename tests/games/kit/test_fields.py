from random import Random

import pytest

from eonlog.games.kit import Action, Answer, Counts, IllegalAnswer, Integer, Many, One, Prompt
from eonlog.games.kit.fields import Misfit

ONE = One("card", ["law", "music"], labels={"law": "Law"})
MANY = Many("cards", ["music", "law", "dance"], 1, 2)
ORDERED = Many("cards", ["music", "law", "dance"], 2, 3, ordered=True)
INTEGER = Integer("bid", 1, 3)
COUNTS = Counts("cubes", {"iron": 2, "gold": 3}, 1, 4)
PRICED = Counts("cubes", {"iron": 3, "gold": 3}, 3, 4, costs={"iron": 1, "gold": 3}, budget=5)


@pytest.mark.parametrize(
    ("field", "value", "stored"),
    [
        (ONE, "law", "law"),
        (MANY, ["music", "dance"], ["dance", "music"]),
        (ORDERED, ["music", "dance"], ["music", "dance"]),
        (INTEGER, 3, 3),
        (INTEGER, 1.0, 1),
        (COUNTS, {"iron": 0, "gold": 3.0}, {"gold": 3}),
        (PRICED, {"iron": 2, "gold": 1}, {"gold": 1, "iron": 2}),
    ],
)
def test_a_value_that_fits_has_one_stored_form(field, value, stored):
    assert repr(field.fit(value)) == repr(stored)


@pytest.mark.parametrize(
    ("field", "values"),
    [
        (ONE, ["Law", "", None, 0, ["law"], {}]),
        (MANY, [[], ["law", "law"], ["music", "law", "dance"], ["art"], "law", [["law"]], {"law": 1}, None]),
        (INTEGER, [0, 4, 1.5, "2", True, None, float("nan"), float("inf")]),
        (COUNTS, [{}, {"iron": 3}, {"iron": 2, "gold": 3}, {"iron": -1, "gold": 2}, {"tin": 1}, {"iron": True}, []]),
        (PRICED, [{"iron": 3, "gold": 1}, {"iron": 2}]),
    ],
)
def test_a_value_that_does_not_fit_is_refused(field, values):
    for value in values:
        with pytest.raises(Misfit):
            field.fit(value)


@pytest.mark.parametrize(
    ("field", "legal"), [(ONE, 2), (MANY, 3 + 3), (ORDERED, 6 + 6), (INTEGER, 3), (COUNTS, 3 * 4 - 2), (PRICED, 2)]
)
def test_samples_fit_and_reach_every_legal_value(field, legal):
    random = Random(0)
    assert len({repr(field.fit(field.sample(random))) for _ in range(400)}) == legal


def test_fields_describe_themselves():
    assert ONE.describe() == {"name": "card", "kind": "one", "options": ["law", "music"], "labels": {"law": "Law"}}
    assert INTEGER.describe() == {"name": "bid", "kind": "integer", "min": 1, "max": 3}
    assert "ordered" not in MANY.describe()
    assert ORDERED.describe()["ordered"] is True
    assert "budget" not in COUNTS.describe()
    assert PRICED.describe().items() >= {"kind": "counts", "costs": {"iron": 1, "gold": 3}, "budget": 5}.items()


@pytest.mark.parametrize(
    ("answer", "blamed"),
    [
        (Answer("fold"), {"action"}),
        (Answer("bid", {"card": "law"}), {"args.bid"}),
        (Answer("bid", {"card": "law", "bid": 1, "tip": 1}), {"args.tip"}),
        (Answer("bid", {"card": "art", "tip": 1}), {"args.card", "args.bid", "args.tip"}),
    ],
)
def test_a_refusal_names_every_faulty_part(answer, blamed):
    with pytest.raises(IllegalAnswer) as caught:
        Prompt("Bid", [Action("bid", "Bid", [ONE, INTEGER])], None, 1, "bid").fit(answer)
    assert set(caught.value.errors) == blamed
