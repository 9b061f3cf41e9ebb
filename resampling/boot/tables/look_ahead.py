"""An answer may raise further questions. They are found here, so that one message has them all.

The table is read again with the likeliest answer to one question after another, as a terminal would
ask them. What comes up is shown with the answers that it assumes, and nothing is run on them.
"""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from boot_config.errors import InputError
from boot_config.questions import ADDING_OPTIONS, Answer, OpenQuestions, Question
from boot_config.tables import TableSettings

_MOST_ANSWERS = 10


def with_later_questions(
    error: OpenQuestions, settings: TableSettings, read: Callable[[TableSettings], object]
) -> OpenQuestions:
    """The error that `read(settings)` raised, with the questions that its answers lead to."""
    asked, still_open = list(error.questions), error.questions
    assumed: list[str] = []
    for _ in range(_MOST_ANSWERS):
        answer = next((question.answers[0] for question in still_open if question.answers), None)
        if answer is None or set(answer.words) <= set(assumed):
            break
        if not answer.options.keys() <= type(settings).model_fields.keys():
            break
        assumed += answer.words
        try:
            read(settings := _with_answer(settings, answer))
            break
        except OpenQuestions as further:
            still_open = further.questions
        except (InputError, ValidationError):
            # The fault may lie in an assumed answer, which is not the user's.
            break
        new = [question for question in still_open if not any(_is_same(question, q) for q in asked)]
        # Asking for one --by after another would only list the table's columns.
        new = [question for question in new if question.option not in answer.options]
        asked += [replace(question, assumes=shlex.join(assumed)) for question in new]
    return OpenQuestions(error.subject, asked, error.background)


def _is_same(one: Question, other: Question) -> bool:
    """Whether two questions ask the same. An option such as --by may answer several."""
    if one.option != other.option:
        return False
    return one.option not in ADDING_OPTIONS or one.answers[:1] == other.answers[:1]


def _with_answer(settings: TableSettings, answer: Answer) -> TableSettings:
    changes: dict[str, Any] = {}
    for name, text in answer.options.items():
        field = type(settings).model_fields[name]
        kind: Any = Annotated[field.annotation, field]
        value, given = TypeAdapter(kind).validate_python(text), getattr(settings, name)
        if name in ADDING_OPTIONS:
            value = {**given, **value} if isinstance(value, Mapping) else (*given, *value)
        changes[name] = value
    return settings.model_copy(update=changes)
