"""Leave out the summaries and other tables that lie beside a study's score files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from boot.tables.cells.words import fold
from boot.tables.files.names import family_of, roots_of
from boot.tables.formats.source import Source
from boot.tables.needs import needs_of
from boot_config import columns
from boot_config.tables import TableSettings


def side_files(
    sources: Sequence[Source], paths: Sequence[Path], settings: TableSettings
) -> list[Source]:
    """Tables in a folder that lack the score or the label, and are unlike those that have them.

    A file that is named like the others, or has half of their columns, is one of them with a
    fault, and is refused later.
    """
    counts = Counter(source.columns for source in sources)
    if len(counts) == 1:
        return []
    named = (*settings.score, *needs_of(settings).scores)
    scores = set(map(fold, (*named, *columns.SCORES, columns.LONE_SCORE)))
    labels = {fold(settings.label)} if settings.label else set(columns.LABEL)
    names = {header: set(map(fold, header)) for header in counts}
    fitness = {
        header: (bool(scores & names[header]), bool(labels & names[header])) for header in counts
    }
    main = max(counts, key=lambda header: (fitness[header], counts[header]))
    unlike = {
        header
        for header in counts
        if (fitness[header] < fitness[main] or not fitness[main][0])
        and 2 * len(names[header] & names[main]) < len(names[main])
    }
    roots = dict(zip(sources, roots_of(sources, paths), strict=True))
    kept = [source for source in sources if source.columns not in unlike]
    families, filled = set(map(family_of, kept)), {roots[source] for source in kept}
    return [
        source
        for source in sources
        if source.columns in unlike
        and roots[source] in filled
        and family_of(source) not in families
    ]
