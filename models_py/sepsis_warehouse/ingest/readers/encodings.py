"""Bytes to text. Beautiful Soup detects the encoding, and is imported only for files that need it."""

import codecs
from collections.abc import Iterator
from itertools import chain

ENCODINGS = ["utf-8", "windows-1252"]


def decode_text(data: bytes) -> str:
    """Decode UTF-8, Windows-1252, or whatever a byte-order mark names."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""


def is_wide_encoding(start: bytes) -> bool:
    """Whether line ends and separators take more than a byte, as in UTF-16."""
    return b"\0" in start[:200]


def transcode_to_utf8(start: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    """Wide text as UTF-8, so that it can be split into rows. Without a byte-order mark it is unchanged."""
    from bs4.dammit import EncodingDetector

    start, encoding = EncodingDetector.strip_byte_order_mark(start)
    chunks = chain([start], rest)
    return map(str.encode, codecs.iterdecode(chunks, encoding)) if encoding else chunks


def escape_control_characters(text: str) -> str:
    """For a message that quotes a cell, which must not send escape sequences to the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
