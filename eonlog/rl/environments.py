"""PettingZoo's environment, with an agent in every seat, and Gymnasium's, with one agent among bots."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from eonlog.games.kit import PUBLIC, Game, Pack, Words
from eonlog.games.kit.game import Bot
from eonlog.referee.new_match import EVENT_LIMIT
from eonlog.rl.answering import Answering
from eonlog.rl.encoding import BOUND, Encoding
from eonlog.rl.episodes import Episode, Terms
from eonlog.rl.shapes import Array

_RENDER_MODES = ["ansi", "human"]
_SEEDS = 2**63
_MOST_DEALS = 100


def env(game: str | Game[Any], seats: int = 2, **settings: Any) -> AECEnv[str, dict[str, Any], Any]:
    """A `GameEnv`, wrapped as PettingZoo's own are, so that a call before `reset` is refused."""
    return OrderEnforcingWrapper(GameEnv(game, seats, **settings))


class GameEnv(AECEnv[str, dict[str, Any], Any]):
    """The agents are `seat_0`, `seat_1` and so on. One stays selected until its answer is whole."""

    def __init__(
        self,
        game: str | Game[Any],
        seats: int = 2,
        *,
        options: Mapping[str, Any] | None = None,
        pack: Pack[Any] | None = None,
        encoding: Encoding | None = None,
        max_events: int = EVENT_LIMIT,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"There is no render mode {render_mode!r}. There are: {', '.join(_RENDER_MODES)}.")
        if max_events < 1:
            raise ValueError("max_events must be at least 1.")
        self.terms = terms = Terms.checked(game, seats, options, pack)
        self.encoding = encoding = encoding or Encoding.survey(terms.game, seats, options=options, pack=pack)
        if (encoding.game, encoding.seats) != (terms.game.id, seats):
            raise ValueError(f"That encoding is for {encoding.seats} seats of {encoding.game}.")
        self.render_mode, self._max_events = render_mode, max_events
        self.metadata = {"name": terms.game.id, "render_modes": _RENDER_MODES, "is_parallelizable": False}
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        self.action_spaces = {agent: spaces.Discrete(len(encoding.words)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=_observations(encoding),
                action_mask=spaces.Box(0, 1, (len(encoding.words),), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds, _ = np_random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The game's options shape the spaces, so they are given to the constructor. These are ignored."""
        if seed is not None:
            self._seeds, _ = np_random(seed)
        self.episode = Episode(self.terms, int(self._seeds.integers(_SEEDS)), self._max_events)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._select()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        answering = self._answering if agent == self.agent_selection else None
        observation, mask = self.encoding.observe(seat, self.episode.view(seat), answering)
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        if self._answering is None:
            self._was_dead_step(action)
            return
        self._answering.say(action)
        if not self._answering.allowed:
            self.episode.give(self._answering.answer)
            self._select()

    def step_bot(self, bot: str | Bot) -> None:
        """Let a level such as `standard`, or a bot of the kit's form, give the selected agent's whole answer."""
        if self._answering is None:
            raise ValueError("The match is over.")
        self.episode.let_bot_answer(self.terms.bot(bot))
        self._select()

    def render(self) -> str | None:
        """The table as a spectator sees it."""
        if self.render_mode is None:
            gymnasium.logger.warn("Nothing is rendered without a render_mode.")
            return None
        game, pack, view = self.terms.game, self.terms.pack, self.episode.sandbox.view(PUBLIC)
        words = Words(self.possible_agents, pack.card_names)
        text = game.draw(view, pack.contents, words) if game.draw else json.dumps(view, indent=2)
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _select(self) -> None:
        self._answering: Answering | None = None
        if self.episode.asked:
            seat, prompt = self.episode.asked
            self.agent_selection = self.possible_agents[seat]
            self._answering = Answering(self.encoding.vocabulary, prompt)
        else:
            self.agent_selection = self.agents[0]
            self.rewards = dict(zip(self.agents, self.episode.rewards(), strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, self.episode.sandbox.ended)
            self.truncations = dict.fromkeys(self.agents, not self.episode.sandbox.ended)
            self.infos = {agent: self.episode.outcome() for agent in self.agents}
        if self.render_mode == "human":
            self.render()


class SoloEnv(gymnasium.Env[Array, SupportsIndex]):
    """Each match draws the agent's seat, and for each other seat one of the `opponents`."""

    def __init__(
        self, game: str | Game[Any], seats: int = 2, *, opponents: Sequence[str | Bot] = ("random",), **settings: Any
    ) -> None:
        if isinstance(opponents, str) or callable(opponents) or not opponents:
            raise ValueError('Give the opponents as a list of at least one, such as ["random"].')
        self._table = table = GameEnv(game, seats, **settings)
        self._opponents = list(map(table.terms.bot, opponents))
        self.encoding, self.render_mode = table.encoding, table.render_mode
        self.metadata = {"render_modes": _RENDER_MODES}
        self._agent = table.possible_agents[0]
        self.action_space = table.action_space(self._agent)
        self.observation_space = _observations(self.encoding)
        self._mask = np.zeros(len(self.encoding.words), np.int8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        agents, draw = self._table.possible_agents, self.np_random.integers
        for _ in range(_MOST_DEALS):
            self._table.reset(int(draw(_SEEDS)))
            self._agent = agents[draw(len(agents))]
            self._bots = {agent: self._opponents[draw(len(self._opponents))] for agent in agents}
            observation, info = self._play_to_agent()
            if self._mask.any():
                return observation, info
        raise RuntimeError(f"{_MOST_DEALS} matches in a row ended before the agent was asked anything.")

    def step(self, action: SupportsIndex) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._mask.any():
            raise gymnasium.error.ResetNeeded("No match is running. Call reset().")
        table, agent = self._table, self._agent
        table.step(action)
        observation, info = self._play_to_agent()
        return observation, table.rewards[agent], table.terminations[agent], table.truncations[agent], info

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that sb3-contrib looks for."""
        return self._mask.astype(bool)

    def render(self) -> Any:
        return self._table.render()

    def _play_to_agent(self) -> tuple[Array, dict[str, Any]]:
        table = self._table
        while table.episode.asked and table.agent_selection != self._agent:
            table.step_bot(self._bots[table.agent_selection])
        seen = table.observe(self._agent)
        self._mask = seen["action_mask"]
        seat = table.possible_agents.index(self._agent)
        return seen["observation"], {"seat": seat, "action_mask": self._mask.copy(), **table.infos[self._agent]}


def _observations(encoding: Encoding) -> spaces.Space[Array]:
    return spaces.Box(-BOUND, BOUND, (len(encoding.features),), np.float32)
