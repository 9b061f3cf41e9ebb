"""The source keeps the shape that docs/maintainers/development.md describes."""

import ast
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

import pytest


@pytest.fixture(scope="module")
def modules(project):
    return {
        ".".join(path.relative_to(project / folder).with_suffix("").parts): ast.parse(
            path.read_bytes()
        )
        for folder in ("config", "resampling", "cli")
        for path in (project / folder).rglob("*.py")
    }


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("boot"):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("depth", [1, 2, 9], ids=["packages", "folders", "modules"])
def test_imports_have_no_cycle(modules, depth):
    graph = defaultdict(set)
    for name, tree in modules.items():
        for other in filter(modules.__contains__, imports_of(tree)):
            user, used = (tuple(each.split(".")[:depth]) for each in (name, other))
            graph[user] |= {used} - {user}
    assert list(TopologicalSorter(graph).static_order())


def test_a_public_class_name_means_one_thing(modules):
    names = Counter(
        node.name
        for tree in modules.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    )
    assert not [name for name, count in names.items() if count > 1 and name[0] != "_"]
