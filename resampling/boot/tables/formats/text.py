"""The text of a file is unpacked and decoded to UTF-8 here, a piece at a time."""

import codecs
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import webencodings

from boot.tables.files.finding import PACKED
from boot.tables.formats.source import open_bytes, refuse_too_many_bytes
from boot_config import columns
from boot_config.errors import InputError

# A block is small enough to stay in the processor's cache while it is decoded.
BLOCK_BYTES = 1 << 18
# A piece is large enough for Arrow to share it among threads.
BLOCKS_PER_PIECE = 64


def read_pieces(path: Path, encoding: str | None, blocks: int | None = None) -> Iterator[bytes]:
    """Whole lines, some `blocks` at a time, so that a large file is never in memory at once."""
    held: list[bytes] = []
    for block in read_blocks(path, encoding):
        is_full = len(held) >= (blocks or BLOCKS_PER_PIECE)
        if is_full and (end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1):
            yield b"".join([*held, block[:end]])
            held, block = [], block[end:]
        held.append(block)
    yield b"".join(held)


def read_blocks(path: Path, encoding: str | None) -> Iterator[bytes]:
    """The text, decoded as a byte-order mark says, or else as `encoding`, or else as UTF-8."""
    codec = codecs.lookup(encoding or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict")
    if codec.name.startswith("utf-32"):
        # Its mark begins like that of UTF-16, and `webencodings` knows only that one.
        decoder = codec.incrementaldecoder()
    for done, raw in enumerate(unpacked_blocks(path, path.name.lower().endswith(PACKED))):
        try:
            text = decoder.decode(raw, final=not raw)
        except UnicodeDecodeError as error:
            line = 1 + error.object[: error.start].decode(error.encoding, "ignore").count("\n")
            line += sum(block.count(b"\n") for block in islice(read_blocks(path, encoding), done))
            raise _not_text(f"{path}, line {line:,}", codec.name, "cp1252", "gb18030") from None
        if not done and "\0" in text[:2]:
            raise _not_text(str(path), codec.name, "utf-16-le", "utf-32")
        yield text.encode(errors="backslashreplace")


def search(text: bytes, pattern: str) -> bool:
    """Search a long text with Arrow's RE2, which takes linear time, unlike `re`."""
    texts = pa.array([text], pa.large_binary()).view(pa.large_string())
    return bool(pc.match_substring_regex(texts, pattern)[0].as_py())


def _not_text(place: str, tried: str, *examples: str) -> InputError:
    return InputError(
        f"{place}: this is not {tried.upper()} text. Name the file's encoding, as in --encoding "
        f"{' or --encoding '.join(examples)}, or save it as UTF-8."
    )


def unpacked_blocks(path: Path, is_packed: bool) -> Iterator[bytes]:
    """Yield blocks of bytes, and last an empty one."""
    with open_bytes(path) as file:
        if file.seek(0, os.SEEK_END) > columns.MAX_TEXT_BYTES:
            raise InputError(
                f"{path} is larger than {columns.MAX_TEXT_BYTES // 10**9} GB, the limit for a "
                "text file. Save it as Parquet, or split it."
            )
        file.seek(0)
        size, stream = 0, _open_packed(path, file) if is_packed else file
        while block := stream.read(BLOCK_BYTES):
            if is_packed:
                refuse_too_many_bytes(size := size + len(block), path)
            yield block
    yield b""


def _open_packed(path: Path, file: IO[bytes]) -> IO[bytes]:
    from zipfile import ZipFile

    from xopen import xopen

    if path.suffix.lower() != ".zip":
        return xopen(file, "rb", threads=0)
    archive = ZipFile(file)
    # Folders do not count, nor do the hidden files that macOS adds.
    names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in "."]
    if len(names) != 1:
        raise InputError(f"{path} holds {len(names)} files. Unpack it, and name the folder.")
    return archive.open(names[0])
