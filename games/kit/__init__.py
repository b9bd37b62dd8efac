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
from eonlog.games.kit.prompts import Action, Answer, IllegalAnswer, Prompt
from eonlog.games.kit.sandbox import Sandbox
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
    "Many",
    "One",
    "Pack",
    "PackFormat",
    "Prompt",
    "Result",
    "Row",
    "Sandbox",
    "Secret",
    "Setup",
    "Sight",
    "Source",
    "Table",
    "Transfer",
    "Viewer",
    "Words",
    "clone",
    "effects_in",
    "joined",
    "leaders",
    "plural",
    "read_pack",
    "slug",
    "write_pack",
]
