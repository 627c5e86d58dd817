"""Loading a text file, and cutting it into UTF-8 blocks of whole records."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from knnstudio.data.tables.limits import MAX_BYTES, MAX_LINE_BYTES, check_bytes, check_lines
from knnstudio.engine.errors import InputError
from knnstudio.engine.progress import Progress, Steps

CHUNK_BYTES = 1 << 21
GZIP_MAGIC = b"\x1f\x8b"
# With more candidates, a few accents among numbers pass for any alphabet.
DETECTED_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
MOST_LINES_IN_A_CELL = 200


@dataclass(frozen=True)
class Block:
    """A run of whole lines, with their line ends. `line` is the number of the first, from 1."""

    data: bytes
    line: int
    lines: int

    @classmethod
    def of(cls, data: bytes, line: int) -> "Block":
        return cls(data, line, count_byte(data, "\n"))


def count_byte(data: bytes, character: str) -> int:
    """Count a character several times faster than `bytes.count`, and without the GIL."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def load_chunks(path: Path) -> Steps[list[bytes]]:
    """The file's bytes, unpacked if it is gzipped."""
    chunks = []
    try:
        size = path.stat().st_size
        check_bytes(size)
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
            loaded = lines = 0
            # A chunk that ends with its line can become a block without being copied.
            while chunk := stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES):
                check_bytes(loaded := loaded + len(chunk))
                if stream is not file:
                    check_lines(lines := lines + count_byte(chunk, "\n"))
                chunks.append(chunk)
                yield Progress(file.tell() / size if size else loaded / MAX_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path.name} is a damaged or incomplete gzip file. Get a new copy of it."
        ) from error
    except OSError as error:
        raise InputError(f"{path} can't be opened: {error.strerror}.") from error
    return chunks


def detect_encoding(chunks: list[bytes]) -> str:
    import chardet

    # Past the first chunk, plain ASCII says nothing about the encoding.
    evidence = b"".join([chunks[0], *[chunk for chunk in chunks[1:] if not chunk.isascii()][:3]])
    found = chardet.detect(evidence, include_encodings=DETECTED_ENCODINGS, max_bytes=len(evidence))
    if not found["encoding"]:
        raise InputError("The file holds neither text nor a workbook. Save the table as CSV or xlsx.")
    return codecs.lookup(found["encoding"]).name.removesuffix("-sig").replace("ascii", "utf-8")


def as_utf8(chunks: list[bytes], encoding: str) -> Iterator[bytes]:
    try:
        b"\n".decode(encoding, "ignore")
        decoder = codecs.getincrementaldecoder(encoding)()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"There is no text encoding called “{encoding}”.") from error
    for at, chunk in enumerate(chunks):
        unchanged = encoding in ("utf-8", "cp1252") and chunk.isascii() and not decoder.getstate()[0]
        try:
            yield chunk if unchanged else decoder.decode(chunk, final=at == len(chunks) - 1).encode()
        except UnicodeError as error:
            before = [*chunks[:at], chunk[: getattr(error, "start", 0)]]
            line = 1 + sum(count_byte(part, "\n") for part in before)
            raise InputError(
                f"Line {line:,} isn't valid {encoding} text. "
                "Choose another encoding, or save the file as UTF-8."
            ) from error


def cut_into_blocks(chunks: Iterable[bytes], expected: int) -> Steps[list[Block]]:
    """Cut UTF-8 text, which comes in about `expected` chunks, at the ends of records."""
    blocks: list[Block] = []
    line, rest = 1, b""

    def add(data: bytes) -> None:
        nonlocal line
        if b"\r" in data and count_byte(data, "\r") != count_byte(data, "\n"):
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not blocks:
            data = data.removeprefix(codecs.BOM_UTF8)
        blocks.append(Block.of(data.replace(b"\0", b" "), line))
        line += blocks[-1].lines
        check_lines(line)

    for chunk in chunks:
        end = _last_record_end(rest, chunk)
        if end:
            add(rest + chunk[:end])
            rest = b""
        rest += chunk[end:]
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"Line {line:,} is longer than the limit of {MAX_LINE_BYTES // 10**6} MB.")
        yield Progress(min(1.0, len(blocks) / expected))
    if rest:
        add(rest.removesuffix(b"\r") + b"\n")
    return blocks


def _last_record_end(before: bytes, chunk: bytes) -> int:
    """The place after the chunk's last line end that is outside quotes, or 0."""
    last = end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
    quotes = before.count(b'"') + (count_byte(chunk[:end], '"') if b'"' in chunk else 0)
    for _ in range(MOST_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end
        start = chunk.rfind(b"\n", 0, max(0, end - 1)) + 1
        quotes -= chunk.count(b'"', start, end)
        end = start
    return last  # the odd quote is an inch mark or the like
