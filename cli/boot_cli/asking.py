"""In a terminal, open questions are asked one at a time, and the answers join the command."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from boot_cli.output import terminal
from boot_config.options import flag
from boot_config.questions import (
    ADDING_OPTIONS,
    MOST_CANDIDATES_SHOWN,
    Answer,
    OpenQuestions,
    Question,
)


def can_ask() -> bool:
    """Whether a person reads the output and can type an answer."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def ask_first(error: OpenQuestions, with_background: bool) -> Answer | None:
    """Ask the first question. Its answer may settle or change the others, so they wait.

    Returns None if the user gives no answer.
    """
    if with_background and error.background:
        terminal.note(f"{error.subject}:\n\n{error.background}")
    question = error.questions[0]
    answers = replace(question, candidates=question.candidates[:MOST_CANDIDATES_SHOWN]).answers
    choices = [f"{number:>4}  {answer}" for number, answer in enumerate(answers, 1)]
    terminal.note("\n".join(["", question.text, *choices]))
    option, takes_value = flag(question.option), _takes_value(question)
    if not answers:
        prompt = f"Type a value for {option}: "
    elif takes_value:
        prompt = f"Type a number from the list, or {option} VALUE: "
    else:
        prompt = "Type a number from the list: "
    while typed := _read_line(prompt):
        if typed.isdecimal() and 1 <= int(typed) <= len(answers):
            return answers[int(typed) - 1]
        if takes_value:
            # The flag is needed only before a value that would pass for a number from the list.
            return Answer({question.option: typed.removeprefix(f"{option} ").strip()})
    return None


def with_answer(words: Sequence[str], answer: Answer) -> list[str]:
    """The words of a command line with the options of an answer."""
    end = words.index("--") if "--" in words else len(words)
    options = list(words[:end])
    for name, value in answer.options.items():
        if name in ADDING_OPTIONS or value is True:
            continue
        while flag(name) in options:
            place = options.index(flag(name))
            del options[place : place + 2]
        options = [word for word in options if not word.startswith(f"{flag(name)}=")]
    return [*options, *answer.words, *words[end:]]


def with_certain_command(error: OpenQuestions, words: Sequence[str]) -> OpenQuestions:
    """The error, with a command that is ready to paste if every answer is certain."""
    if all(question.is_certain and not question.assumes for question in error.questions):
        for question in error.questions:
            words = with_answer(words, question.answers[0])
        error.args = (f"{error}\n\nTry: {command_line(['boot', *words])}",)
    return error


def command_line(words: Sequence[str]) -> str:
    """The words, quoted for this system's shell."""
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def _takes_value(question: Question) -> bool:
    """Whether the question's option takes a value, and is no switch."""
    return not any(answer.options.get(question.option) is True for answer in question.alternatives)


def _read_line(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        return ""
