"""This module holds questions that only the user can answer, and the error that asks them.

Any part of the program may raise `OpenQuestions`. A terminal asks the questions in turn; a script,
a plan and Python get them as the message of an `InputError`.
"""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from boot_config.errors import InputError
from boot_config.options import flag

# A message lists this many candidates, and counts the rest.
MOST_CANDIDATES_SHOWN = 24
# A further value of these options adds to the earlier ones. Any other option takes their place.
ADDING_OPTIONS = ("by", "where", "repeats_over", "ignore", "extract", "alias")
_MOST_SPELLED_OUT = 4
_LONGEST_VALUE = 300
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Answer:
    """Options that settle a question, and what they would mean."""

    # Settings field -> its value as typed on a command line. A switch has the value True.
    options: Mapping[str, str | bool]
    meaning: str = ""

    @property
    def words(self) -> list[str]:
        """The options as the words of a command line."""
        words = []
        for name, value in self.options.items():
            words.append(flag(name))
            if isinstance(value, str):
                words.append(value)
        return words

    def __str__(self) -> str:
        options = shlex.join(map(_shortened, self.words))
        return f"{options}: {self.meaning}" if self.meaning else options


@dataclass(frozen=True)
class Question:
    """One thing that the options and the data leave open."""

    # The settings field that usually answers it, such as "label".
    option: str
    # Full sentences that end in the question. They name options as flags.
    text: str
    # Values of `option` that fit the data. The user may give another.
    candidates: Sequence[str] = ()
    # Answers that need an explanation, or that use other options.
    alternatives: Sequence[Answer] = ()
    # Whether its one candidate is the only column that could serve.
    is_certain: bool = False
    # Whether the first alternative is likelier than the first candidate.
    alternatives_first: bool = False
    # For a question that only comes up after others: the options that were assumed to answer those.
    assumes: str = ""

    @property
    def answers(self) -> list[Answer]:
        """All the answers that are offered, beginning with the likeliest."""
        plain = [Answer({self.option: value}) for value in self.candidates]
        if self.alternatives_first:
            return [*self.alternatives, *plain]
        return [*plain, *self.alternatives]

    def __str__(self) -> str:
        # After two spaces, `respell` does not take the next word for the option's value.
        lines = [f"  {flag(self.option)}  {self.text}"]
        answers = self.alternatives
        if answers and len(self.candidates) <= _MOST_SPELLED_OUT:
            # Among whole options, a bare value would be pasted without its flag.
            answers = self.answers
        elif self.candidates:
            opening = "Its value may be " if answers else ""
            lines.append(f"      {opening}{_either(self.candidates)}")
        spelled = [f"      {answer}" for answer in answers]
        if self.alternatives_first:
            return "\n".join([lines[0], *spelled, *lines[1:]])
        return "\n".join([*lines, *spelled])


class OpenQuestions(InputError):  # noqa: N818
    """The analysis cannot go on until these questions are answered.

    `subject` names the data, and `background` is shown once above the questions.
    """

    def __init__(self, subject: str, questions: Sequence[Question], background: str = "") -> None:
        self.subject, self.questions, self.background = subject, tuple(questions), background
        count = sum(not question.assumes for question in questions)
        in_words = _COUNTS[count - 1] if count <= len(_COUNTS) else count
        parts = [f"{subject} needs {in_words} answer{'' if count == 1 else 's'}.", background]
        for assumed, some in groupby(questions, lambda question: question.assumes):
            opening = [f"If you add {assumed} there is more to answer:"] if assumed else []
            parts.append("\n".join([*opening, *map(str, some)]))
        super().__init__("\n\n".join(filter(None, parts)))

    def __reduce__(self) -> tuple[Any, ...]:
        # `args` is kept too, because Python's functions respell the message in place.
        return type(self), (self.subject, self.questions, self.background), {"args": self.args}


def _shortened(value: str) -> str:
    """A cell may hold a whole document, which nobody would paste."""
    return value if len(value) <= _LONGEST_VALUE else f"{value[:60]}..."


def _either(candidates: Sequence[str]) -> str:
    """As in ``'Real price', DNN or LEAR``, quoted so that each can be pasted."""
    shown = [shlex.quote(_shortened(value)) for value in candidates[:MOST_CANDIDATES_SHOWN]]
    if len(candidates) > len(shown):
        shown.append(f"one of {len(candidates) - len(shown):,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} or {shown[-1]}"
