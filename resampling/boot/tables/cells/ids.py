"""Ids and group values are text, whatever type a file stores them in."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Codes, Flags, Integers, renumber
from boot.tables.cells.numbers import as_flags, is_text
from boot.tables.cells.words import PADDING, caseless, listed, natural_key, quoted
from boot_config.errors import InputError, suggestion

# pandas writes the integer 7 as 7.0 once its column has had a gap.
_WHOLE_WITH_POINT = r"^(0|-?[1-9][0-9]*)\.0$"
_MOST_SUGGESTED = 5000
_SAMPLED = 2000


@dataclass(frozen=True, eq=False)
class Ids:
    """A column as codes into its distinct values.

    Every value occurs, and they are in order: shorter text first, then by code point. An empty
    cell is the text "". Where all values are integers from 0 up, they stay integers, whose order
    is the same.
    """

    codes: Codes
    values: pa.Array

    @property
    def count(self) -> int:
        return len(self.values)

    @cached_property
    def names(self) -> list[str]:
        return list(map(str, self.values.to_pylist()))

    @property
    def has_empty(self) -> bool:
        """Whether some cell is empty. Its code is then 0."""
        return self.count > 0 and self.values[0].as_py() == ""

    def name_at(self, row: int) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def take(self, rows: Integers) -> "Ids":
        """The ids of these rows, without the values that none of them has."""
        codes, kept = renumber(self.codes[rows])
        return Ids(codes, self.values.take(kept) if len(kept) < self.count else self.values)

    def natural_codes(self) -> Codes:
        """Codes in the order in which people expect groups."""
        order = sorted(range(self.count), key=lambda code: natural_key(self.names[code]))
        return np.argsort(order).astype(np.int32)[self.codes]

    def values_named(self, wanted: Sequence[str], case_sensitive: bool) -> Flags:
        """Which of the distinct values an option names."""
        texts = self.values.cast(pa.large_string())
        names = ids_of_texts(wanted).values.cast(pa.large_string())
        if not case_sensitive:
            texts, names = (pc.utf8_lower(_normalized(side, "NFKC")) for side in (texts, names))
        return as_flags(pc.is_in(texts, names))

    def rows_named(self, wanted: Sequence[str], case_sensitive: bool) -> Flags:
        """Which rows hold a value that an option names."""
        return self.values_named(wanted, case_sensitive)[self.codes]

    def refuse_absent(
        self, option: str, column: str, wanted: Sequence[str], case_sensitive: bool
    ) -> None:
        """A value that no row holds is a typing error, and would silently shrink the study."""
        spell = str if case_sensitive else caseless
        present = self.values.filter(self.values_named(wanted, case_sensitive))
        found = {spell(str(value)) for value in present.to_pylist()}
        for name in ids_of_texts(wanted).names:
            if spell(name) not in found and not self.values_named([name], case_sensitive).any():
                names = sorted(map(str, self.values[:_MOST_SUGGESTED].to_pylist()), key=natural_key)
                remedy = " To choose by a part of it, make that a column with --extract."
                raise InputError(
                    f"{option}: no row has {quoted(name)} in the column {quoted(column)}."
                    f"{suggestion(name, names)} Its values are {listed(names)}."
                    + (remedy if "*" in name else "")
                )

    def lookalikes(self) -> Codes | None:
        """Equal codes for values that differ only in case, width or a full stop, if any do."""
        if not is_text(self.values) or self.count < 2:
            return None
        if _is_ascii(self.values):
            plain = pc.ascii_lower(self.values)
        else:
            plain = pc.utf8_lower(pc.utf8_upper(_normalized(self.values, "NFKC")))
        plain = pc.utf8_rtrim(plain, ".")
        if plain.equals(self.values):
            return None
        coded = plain.dictionary_encode()
        return coded.indices.to_numpy() if len(coded.dictionary) < self.count else None


def ids_of_texts(texts: Sequence[str]) -> Ids:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    return ids_of(pa.chunked_array([encoded], pa.large_string()))


def ids_of(cells: pa.ChunkedArray) -> Ids:
    """Raises `pyarrow.ArrowException` for a type that has no text, such as a list."""
    kind = cells.type
    if not len(cells):
        return Ids(np.empty(0, np.int32), pa.array([], pa.large_string()))
    if pa.types.is_dictionary(kind):
        if cells.null_count:
            return ids_of(cells.cast(kind.value_type))
        coded = cells.unify_dictionaries().combine_chunks()
        return ids_of(pa.chunked_array([coded.dictionary])).take(coded.indices.to_numpy())
    if isinstance(kind, pa.BaseExtensionType):
        return ids_of_texts([str(value or "") for value in cells.to_pylist()])
    if not cells.null_count and (integers := _as_integers(cells)) is not None:
        codes, distinct = renumber(integers)
        values = pa.array(distinct)
        return Ids(codes, values) if distinct[0] >= 0 else _in_order(codes, _as_texts(values))
    if not (is_text(cells) or pa.types.is_primitive(kind)) or pa.types.is_null(kind):
        cells = cells.cast(pa.large_string())
    if is_text(cells) and seem_distinct(cells):
        # Sorting merges equal texts too, so hashing them first would save nothing.
        return _in_order(np.arange(len(cells), dtype=np.int32), _as_texts(cells.combine_chunks()))
    chunks = cells.dictionary_encode(null_encoding="encode").chunks
    codes = pa.chunked_array([chunk.indices for chunk in chunks]).to_numpy()
    return _in_order(codes, _as_texts(chunks[-1].dictionary))


def seem_distinct(texts: pa.ChunkedArray) -> bool:
    """Whether a large column has next to no repeats, which is far quicker to see than to code it.

    If 1% of the rows repeat a value, the sampled cells miss them all once in 10**8 times.
    """
    if len(texts) < 10 * _SAMPLED:
        return False
    rows = np.sort(np.random.default_rng(0).choice(len(texts), _SAMPLED, replace=False))
    sample = texts.take(rows).unique()
    return len(sample) == _SAMPLED and pc.sum(pc.is_in(texts, sample)).as_py() == _SAMPLED


def concatenated(parts: Sequence[Ids]) -> Ids:
    """One column from the columns of several tables."""
    if len(parts) == 1:
        return parts[0]
    if all(part.values.equals(parts[0].values) for part in parts):
        return Ids(np.concatenate([part.codes for part in parts]), parts[0].values)
    union = ids_of(pa.chunked_array([part.values.cast(pa.large_string()) for part in parts]))
    starts = np.cumsum([0, *(part.count for part in parts)])
    codes = [union.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
    return Ids(np.concatenate(codes), union.values)


def _as_integers(cells: pa.ChunkedArray) -> Integers | None:
    """The cells as integers, if their plain spelling is exactly their text.

    Numbering integers takes a ninth of the time that hashing and sorting their texts does.
    """
    if pa.types.is_integer(cells.type):
        integers: Integers = cells.to_numpy()
        # Narrow types would overflow in `renumber`.
        return integers if integers.itemsize >= 4 else integers.astype(np.int32)
    if pa.types.is_floating(cells.type):
        floats = np.asarray(cells.to_numpy(), np.float64)
        is_whole = np.abs(floats).max() < 2**63 and (floats == np.rint(floats)).all()
        return floats.astype(np.int64) if is_whole else None
    if not is_text(cells) or not cells[0].as_py().isdecimal():
        return None
    widths = pc.binary_length(cells).to_numpy()
    widest = widths.max()
    if widest > 18 or not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return None
    if widest > 1 and (as_flags(pc.starts_with(cells, "0")) & (widths > 1)).any():
        return None
    return np.asarray(cells.cast(pa.int32() if widest < 10 else pa.int64()).to_numpy())


def _as_texts(values: pa.Array) -> pa.Array:
    """Spell distinct values as a CSV file written from Python would."""
    if pa.types.is_floating(values.type):
        spelled = map(_spell_float, values.to_numpy(zero_copy_only=False))
        return pa.array(spelled, pa.large_string())
    texts = values.cast(pa.large_string())
    if pa.types.is_boolean(values.type):
        texts = pc.ascii_capitalize(texts)
    elif pa.types.is_timestamp(values.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    return texts.fill_null("") if texts.null_count else texts


def _spell_float(number: float) -> str:
    if number != number:
        return ""
    return str(int(number)) if abs(float(number)) < 2**63 and number % 1 == 0 else str(number)


def _is_ascii(texts: pa.Array) -> bool:
    return bool(pc.all(pc.string_is_ascii(texts)).as_py())


def _normalized(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    # Arrow's own `utf8_normalize` does not compose accents in all of its versions.
    if _is_ascii(texts):
        return texts
    return pa.array([unicodedata.normalize(form, text) for text in texts.to_pylist()], texts.type)


def _in_order(codes: Codes, distinct: pa.Array) -> Ids:
    """Tidy the distinct texts, merge those that become equal, and sort them."""
    texts = _normalized(pc.utf8_trim(distinct, PADDING), "NFC")
    if pc.any(pc.ends_with(texts, ".0")).as_py():
        texts = pc.replace_substring_regex(texts, _WHOLE_WITH_POINT, r"\1")
    # UTF-8 bytes sort as their code points do.
    order = pc.array_sort_indices(texts).to_numpy()
    order = order[np.argsort(pc.utf8_length(texts).to_numpy()[order], kind="stable")]
    texts = texts.take(order)
    is_new = np.concatenate([[True], as_flags(pc.not_equal(texts[1:], texts[:-1]))])
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.cumsum(is_new) - 1
    return Ids(ranks[codes], texts if is_new.all() else texts.filter(is_new))
