"""Values that several threads may ask for, computed once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """A thread that asks for a value under way waits for it. A pickled memo arrives empty."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[threading.Lock, list[Any]]] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        return Memo, ()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        holder: list[Value]
        lock, holder = self._entries.get(key) or self._entries.setdefault(
            key, (threading.Lock(), [])
        )
        if not holder:
            with lock:
                if not holder:
                    holder.append(compute())
        return holder[0]

    def keep_only(self, key: Hashable) -> None:
        for other in list(self._entries):
            if other != key:
                self._entries.pop(other, None)
