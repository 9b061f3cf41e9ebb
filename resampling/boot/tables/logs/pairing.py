"""The questions of several logs are matched here, by their content where their ids mislead."""

from collections import Counter
from collections.abc import Mapping, Sequence

from boot.tables.cells.keys import occurrences
from boot.tables.cells.words import listed, natural_key
from boot.tables.formats.source import Source
from boot.tables.logs.declarations import Log
from boot_config.questions import Answer, OpenQuestions, Question

# Benchmarks repeat a few questions word for word, and it does not matter which is paired with
# which. Where many look alike, they differ in what the log leaves out, such as an image.
_MOST_LOOKALIKES = 0.1


def match_questions(
    logs: Mapping[Source, Log], compares: bool
) -> tuple[dict[Source, dict[str, str]], list[str]]:
    """Return new ids for the logs of one task, if they need any, and notes on that."""
    marks = _marks({source: log.questions() for source, log in logs.items()})
    first = next(iter(logs.values()))
    changed: list[str] = []
    has_moved = False
    seen: dict[str, tuple[str, Source]] = {}
    ids: dict[str, str] = {}
    lookalikes = 0.0
    for source, questions in marks.items():
        counts = Counter(questions.values())
        lookalikes = max(lookalikes, 1 - len(counts) / len(questions))
        differing = [
            i for i, mark in questions.items() if seen.setdefault(i, (mark, source))[0] != mark
        ]
        if differing and not changed:
            changed, files = differing, f"{seen[differing[0]][1].name} and {source.name}"
        unique = {mark: id_ for id_, mark in questions.items() if counts[mark] == 1}
        has_moved |= any(ids.get(mark, id_) != id_ for mark, id_ in unique.items())
        ids |= unique
    if has_moved and lookalikes <= _MOST_LOOKALIKES:
        note = "The logs number their questions differently, so these were matched by content"
        return {source: _ids_by_content(questions) for source, questions in marks.items()}, [note]
    if not changed:
        return {}, []
    if not any(log.ids_are_positions for log in logs.values()):
        return {}, ["Questions were matched by id, although the logs word some of them differently"]
    text = (
        f"{files} hold different questions under {first.id_column} {listed(changed, 3)}. That is "
        "only a position, and the content does not show which question is which. Evaluate again "
        "on the same data set, with an id for each question. Or how are they related?"
    )
    unrelated = {"unpaired": "items"} if compares else {"no_item": True}
    answers = [
        Answer({"item": first.id_column}, "they are the same questions in the same order"),
        Answer(unrelated, "take them as unrelated"),
    ]
    raise OpenQuestions(f"The task {first.task!r}", [Question("item", text, (), answers)])


def _marks(
    questions: Mapping[Source, Mapping[object, Sequence[str]]],
) -> dict[Source, dict[str, str]]:
    """Mark each question by as little of its content as tells the questions of a log apart."""
    known = {source: found for source, found in questions.items() if found}
    is_enough = all(len({m[0] for m in found.values()}) == len(found) for found in known.values())
    return {
        source: {str(id_): hashes[0 if is_enough else -1] for id_, hashes in found.items()}
        for source, found in known.items()
    }


def _ids_by_content(questions: Mapping[str, str]) -> dict[str, str]:
    ids = sorted(questions, key=natural_key)
    turns = occurrences(map(questions.get, ids))
    return {id_: f"{questions[id_][:16]}-{turn}" for id_, turn in zip(ids, turns, strict=True)}
