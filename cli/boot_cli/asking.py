"""In a terminal, open questions are asked one at a time, and the answers join the command."""

import os
import shlex
import sys
from collections.abc import Sequence

from boot_cli.output import terminal
from boot_config.options import flag
from boot_config.questions import MOST_CANDIDATES_SHOWN, Answer, OpenQuestions, Question

# A further value of these options adds to the earlier ones. Any other option takes their place.
_ADDING = ("by", "where", "repeats_over")


def can_ask() -> bool:
    """Whether a person reads the output and can type an answer."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def ask_first(error: OpenQuestions, with_background: bool) -> Answer | None:
    """Ask the first question. Its answer may settle or change the others, so they wait.

    Returns None if the user gives no answer.
    """
    if with_background and error.background:
        terminal.note(f"{error.subject} has these columns:\n\n{error.background}")
    question = error.questions[0]
    answers = [
        *question.answers[: len(question.candidates)][:MOST_CANDIDATES_SHOWN],
        *question.alternatives,
    ]
    lines = [
        "",
        question.text,
        *(f"{number:>4}  {answer}" for number, answer in enumerate(answers, 1)),
    ]
    terminal.note("\n".join(lines))
    while True:
        typed = _read_line(question, has_choices=bool(answers))
        if not typed:
            return None
        if typed.isdecimal() and 1 <= int(typed) <= len(answers):
            return answers[int(typed) - 1]
        if not question.alternatives or question.candidates:
            return Answer({question.option: typed})
        if any(answer.options.get(question.option) not in (None, True) for answer in answers):
            return Answer({question.option: typed})


def with_answer(words: Sequence[str], answer: Answer) -> list[str]:
    """The words of a command line with the options of an answer."""
    end = words.index("--") if "--" in words else len(words)
    options = list(words[:end])
    for name, value in answer.options.items():
        if name in _ADDING or value is True:
            continue
        while flag(name) in options:
            place = options.index(flag(name))
            del options[place : place + 2]
        options = [word for word in options if not word.startswith(f"{flag(name)}=")]
    return [*options, *answer.words, *words[end:]]


def command_line(words: Sequence[str]) -> str:
    """The words, quoted for this system's shell."""
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def _read_line(question: Question, has_choices: bool) -> str:
    what = "a number from the list, or a value" if has_choices else "a value"
    try:
        return input(f"Type {what} for {flag(question.option)}: ").strip()
    except EOFError:
        return ""
