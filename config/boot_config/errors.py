"""`InputError` is the one error that means that the input or the options must change."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or options. The message gives the place, the cause and the remedy."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return `` Did you mean 'x'?`` for the nearest known name, or an empty string."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
