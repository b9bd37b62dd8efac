"""The actions that give an answer, worked out from the answer as docs/reference/bots.md describes them."""

from eonlog.games.kit import Counts, Integer, One
from eonlog.rl.answering import Answering
from eonlog.rl.vocabulary import DONE, LONG, MINUS


def script(vocabulary, prompt, answer):
    """Every word, those that are skipped for want of a choice too."""
    words = list(vocabulary.spell(answer.action))
    for field in prompt.action(answer.action).fields:
        value = answer.args[field.name]
        if isinstance(field, Integer):
            text = str(abs(value))
            text = "0" * (len(text) % 2) + text
            digits = [int(text[at : at + 2]) for at in range(0, len(text), 2)]
            words += [MINUS] * (value < 0) + [LONG] * (len(digits) - 1) + digits
        elif isinstance(field, One):
            words += vocabulary.spell(value)
        else:
            picks = [name for name in value for _ in range(value[name] if isinstance(field, Counts) else 1)]
            words += [word for name in picks for word in vocabulary.spell(name)] + [DONE] * (len(picks) < field.max)
    return words


def actions_for(vocabulary, prompt, answer):
    """Fails unless the masks let them through, and they come to that answer."""
    words, answering, actions = [*script(vocabulary, prompt, answer), DONE], Answering(vocabulary, prompt), []
    while answering.allowed:
        actions.append(words[sum(len(said) for part, said in answering.parts.items() if part != "field")])
        answering.say(actions[-1])
    assert answering.answer == prompt.fit(answer)
    return actions
