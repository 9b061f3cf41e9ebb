"""Small score tables, and ways to read and compare them, for the tests of reading."""

import json

import numpy as np
import pandas as pd
import pytest

from boot import InputError
from boot.tables.read import read_study, read_table
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.questions import OpenQuestions

HEADER = "run,item,label,d,e\n"
CLEAN = HEADER + "1,a,1,0.9,0.5\n1,b,0,-0.25,0.75\n2,a,0,0.125,1.5\n2,b,1,0.5,2.25\n"


def frame(**levels):
    """Every combination of the levels, by default two runs of four items, with random scores."""
    levels = {"run": [1, 2], "item": list("abcd"), **levels}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    rng = np.random.default_rng(0)
    label = table.groupby("item", sort=False).ngroup() % 2
    return table.assign(label=label, d=rng.normal(size=len(table)), e=rng.normal(size=len(table)))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif ".parquet" in path.suffixes:
        content.to_parquet(path, index=False)
    elif ".feather" in path.suffixes:
        content.reset_index(drop=True).to_feather(path)
    elif ".jsonl" in path.suffixes:
        records = content.astype(object).where(content.notna(), None).to_dict("records")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    elif ".xlsx" in path.suffixes:
        content.to_excel(path, index=False)
    else:
        content.to_csv(path, index=False, sep="\t" if ".tsv" in path.suffixes else ",")
    return path


def read(data, *, command=None, lazy=False, cache=None, **options):
    """Read as the command would. By default that is `diff` if a pair is named, and else `ci`."""
    command = command or ("diff" if {"pair", "baseline"} & options.keys() else "ci")
    settings = {"ci": CiSettings, "diff": DiffSettings, "rank": RankSettings}[command]
    return read_study(data, settings(**options), lazy=lazy, cache=cache)


def _open_questions(data, **options):
    with pytest.raises(OpenQuestions) as error:
        list(read(data, **options).groups)
    return error.value.questions


def questions(data, **options):
    """The open questions, by the option that answers each."""
    return {question.option: question for question in _open_questions(data, **options)}


def offered(data, **options):
    """The options of every answer that the open questions offer."""
    found = _open_questions(data, **options)
    return [dict(answer.options) for question in found for answer in question.answers]


def only_group(data, **options):
    (group,) = read(data, **options).groups
    return group


def contents(data, **options):
    """Everything that results depend on, as plain values."""

    def plain(array):
        return None if array is None else [None if x != x else x for x in array.tolist()]

    return [
        (
            list(group.key.values()),
            list(group.run_names),
            group.items,
            *map(plain, (group.run, group.item, group.label, group.weight, *group.scores.values())),
        )
        for group in read(data, **options).groups
    ]


def cells_of(path):
    """Each column of one table, as text."""
    rows, names = read_table(path)
    return {name: [rows.ids(name).name_at(row) for row in range(len(rows))] for name in names}


def assert_refused(data, *parts, **options):
    with pytest.raises(InputError) as refusal:
        list(read(data, **options).groups)
    for part in parts:
        assert part in str(refusal.value), (part, str(refusal.value))
    return refusal.value
