"""What every game is made from. This is the public surface for authors of games."""

from eonlog.games.kit.cloning import clone
from eonlog.games.kit.effects import Effect, Secret, effects_in
from eonlog.games.kit.fields import Counts, Field, Integer, Many, One
from eonlog.games.kit.game import (
    ALL,
    PUBLIC,
    CardUse,
    Clock,
    Ending,
    Game,
    LayeredView,
    Result,
    Setup,
    Sight,
    Transfer,
    Viewer,
    leaders,
)
from eonlog.games.kit.packs.findings import FaultyPack
from eonlog.games.kit.packs.format import Cell, Fault, PackFormat, Row, Source
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.packs.reading import read_pack
from eonlog.games.kit.packs.writing import write_pack
from eonlog.games.kit.playouts import Playout, Policy, random_policy
from eonlog.games.kit.prompts import Action, Answer, IllegalAnswer, Prompt
from eonlog.games.kit.sandbox import Sandbox
from eonlog.games.kit.search import Searcher, best_choice, hurried
from eonlog.games.kit.table import Table
from eonlog.games.kit.words import Words, joined, plural, slug

__all__ = [
    "ALL",
    "PUBLIC",
    "Action",
    "Answer",
    "CardUse",
    "Cell",
    "Clock",
    "Counts",
    "Effect",
    "Ending",
    "Fault",
    "FaultyPack",
    "Field",
    "Game",
    "IllegalAnswer",
    "Integer",
    "LayeredView",
    "Many",
    "One",
    "Pack",
    "PackFormat",
    "Playout",
    "Policy",
    "Prompt",
    "Result",
    "Row",
    "Sandbox",
    "Searcher",
    "Secret",
    "Setup",
    "Sight",
    "Source",
    "Table",
    "Transfer",
    "Viewer",
    "Words",
    "best_choice",
    "clone",
    "effects_in",
    "hurried",
    "joined",
    "leaders",
    "plural",
    "random_policy",
    "read_pack",
    "slug",
    "write_pack",
]
