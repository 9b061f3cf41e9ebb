"""A memo computes a value once, even if several threads ask for it at the same time."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """A thread that asks for a value under way waits for it. A pickled memo arrives empty."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        return Memo, ()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._values:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._values:
                    self._values[key] = compute()
        value: Value = self._values[key]
        return value

    def forget(self, key: Hashable) -> None:
        """Free a value's memory. No other thread may be asking for it."""
        self._values.pop(key, None)
