"""The lexer. A `Cursor` walks the tokens of a text, and can step over any bracketed group.

`<` and `>` are plain tokens, as they also compare.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from verifier.errors import InputError, Location
from verifier.ir.source import MAX_FILE_BYTES, MAX_NESTING

T = TypeVar("T")

END = "the end of the text"  # the last token; no real one has this spelling
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'

# A shaped type's name and dimensions are one token, which keeps the `0xf32` of `tensor<0xf32>` from being a number.
_GAP = r"[ \t\r\n]*"
_SHAPE = rf"(?:tensor|memref|vector){_GAP}<(?:{_GAP}(?:[0-9]+|[?*]|\[{_GAP}[0-9]+{_GAP}\]){_GAP}x)*"
_ATOMS = (
    r"\{-#|#-\}",
    r"[%^#!](?:[0-9]+|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*)(?:#[0-9]+)?",
    _SHAPE,
    r"@?[A-Za-z_][A-Za-z0-9_$.]*",
    r"[0-9]+\.[0-9]*(?:[eE][+\-]?[0-9]+)?|[0-9][A-Za-z0-9_]*",
    r"->|::|\.\.\.|[,:=<>+*?|\-$&;~.']|/",
)
_TOKEN = re.compile(
    r"(?:[ \t\r\n]+|//[^\r\n]*)*+"
    rf"(?:(?P<atom>{'|'.join(_ATOMS)})|(?P<string>@?{STRING})|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<stray>.)|\Z)"
)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_VALID_STRING = re.compile(r'@?"[^\\\v\f]*(?:\\(?:["\\nt]|[0-9A-Fa-f]{2})[^\\\v\f]*)*"')
_INTEGER = re.compile(r"[0-9]+|0x[0-9A-Fa-f]+")


def is_word(text: str) -> bool:
    """Whether a token is a bare identifier."""
    return (text[0].isalpha() or text[0] == "_") and text is not END and "<" not in text


def is_shape(text: str) -> bool:
    """Whether a token opens a shaped type, as `tensor<2x` does."""
    return text[0] in "tmv" and "<" in text


def unquote(text: str) -> str:
    """The text that a string literal stands for."""
    if "\\" not in text:
        return text[1:-1]

    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes([int(code, 16)]) if len(code) == 2 else _NAMED_ESCAPES.get(code, code)

    return _ESCAPE.sub(unescape, text[1:-1].encode("utf-8", "surrogateescape")).decode("utf-8", "surrogateescape")


def symbol_name(text: str) -> str:
    """The name in the token `@name` or `@"name"`."""
    return unquote(text[1:]) if text[1] == '"' else text[1:]


class Cursor:
    """A position in the tokens of a text, with the primitives of a recursive-descent parser."""

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.file = file
        self.position = 0
        self.texts: list[str] = []
        self.closer: dict[int, int] = {}  # the position of each opening bracket's partner
        self._text = text
        self._offsets: list[int] = []  # of each token
        self._line_starts = [0, *[match.end() for match in re.finditer("\n", text)]]
        self._first_line = first_line
        self._depth = 0
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"the text is over the limit of {MAX_FILE_BYTES >> 20} MiB", self._locate(0))
        self._split(text)
        self.texts.append(END)
        self._offsets.append(len(text.rstrip()))

    def _split(self, text: str) -> None:
        """Finds the tokens, and matches the brackets."""
        texts, offsets = self.texts, self._offsets
        opened: list[int] = []
        for match in _TOKEN.finditer(text):
            if (kind := match.lastgroup) is None:
                break
            texts.append(token := match[kind])
            offsets.append(match.start(kind))
            if kind == "atom":
                continue
            at = len(texts) - 1
            if kind == "open":
                if len(opened) == MAX_NESTING:
                    raise self.error(f"brackets nest deeper than the limit of {MAX_NESTING}", at)
                opened.append(at)
            elif kind == "close":
                if not opened:
                    raise self.error(f"'{token}' closes nothing", at)
                if CLOSERS[texts[opened[-1]]] != token:
                    break
                self.closer[opened.pop()] = at
            elif kind == "stray":
                cause = "this string has no closing quote" if token == '"' else f"unexpected character {token!r}"
                raise self.error(cause, at)
            elif not _VALID_STRING.fullmatch(token):
                raise self.error("this string has an unknown escape or a control character", at)
        if opened:
            raise self.error(f"this '{texts[opened[-1]]}' is never closed", opened[-1])

    def _locate(self, offset: int) -> Location:
        line = bisect_right(self._line_starts, offset) - 1
        return Location(self.file, self._first_line + line, offset - self._line_starts[line] + 1)

    def location(self, position: int | None = None) -> Location:
        return self._locate(self._offsets[self.position if position is None else position])

    def comments_before(self, position: int) -> str:
        """The comments between a token and the one before it."""
        return self._text[self._offsets[position - 1] + len(self.texts[position - 1]) : self._offsets[position]].strip()

    def error(self, message: str, position: int | None = None) -> InputError:
        """An error to raise, at the next token."""
        return InputError(message, self.location(position))

    def expected(self, what: str) -> InputError:
        found = self.peek()
        return self.error(f"expected {what}, found {found if found is END else repr(found[:40])}")

    def peek(self, ahead: int = 0) -> str:
        """The text of a token to come; never empty."""
        try:
            return self.texts[self.position + ahead]
        except IndexError:
            return END

    def at(self, *texts: str) -> bool:
        return self.texts[self.position] in texts

    def at_line_start(self) -> bool:
        return self.position == 0 or self.location().line > self.location(self.position - 1).line

    def take(self) -> str:
        text = self.texts[self.position]
        if text is END:
            raise self.error("the text ends too early")
        self.position += 1
        return text

    def skip(self) -> None:
        """Steps over a token, or a whole bracketed group."""
        self.position = self.closer.get(self.position, self.position)
        self.take()

    def accept(self, text: str) -> bool:
        """Takes the next token if it is this keyword or punctuation."""
        if self.texts[self.position] != text:
            return False
        self.position += 1
        return True

    def expect(self, *texts: str) -> None:
        """Takes these tokens, one after another."""
        for text in texts:
            if not self.accept(text):
                raise self.expected(f"'{text}'")

    def keyword(self, *choices: str) -> str:
        """A bare or quoted word; one of `choices`, if there are any."""
        text = self.peek()
        word = unquote(text) if text[0] == '"' else text
        if not (text[0] == '"' or is_word(text)) or (choices and word not in choices):
            raise self.expected(f"one of {', '.join(choices)}" if choices else "a name")
        self.position += 1
        return word

    def at_integer(self) -> bool:
        return self.peek(self.at("-"))[0].isdigit()

    def integer(self) -> int:
        sign = -1 if self.accept("-") else 1
        text = self.peek()
        try:
            value = int(text if _INTEGER.fullmatch(text) else "", 16 if text.startswith("0x") else 10)
        except ValueError:  # also for a decimal of thousands of digits
            raise self.expected("an integer") from None
        self.position += 1
        return sign * value

    def string(self) -> str:
        if self.peek()[0] != '"':
            raise self.expected("a string")
        return unquote(self.take())

    def symbol(self) -> str:
        """The name in `@name`."""
        if self.peek()[0] != "@":
            raise self.expected("a symbol such as @name")
        return symbol_name(self.take())

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more items, with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, opener: str, item: Callable[[], T]) -> list[T]:
        """Any number of items, with commas between, inside `(`, `[`, `{` or `<` and its partner."""
        self.expect(opener)
        items = [] if self.at(CLOSERS[opener]) else self.separated(item)
        self.expect(CLOSERS[opener])
        return items

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Counts nesting that brackets do not show."""
        if self._depth == MAX_NESTING:
            raise self.error(f"types and attributes nest deeper than the limit of {MAX_NESTING}")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
