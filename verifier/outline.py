"""The chunks and functions of a text, found without parsing it, so that it works on any dialect."""

from __future__ import annotations

import re
from dataclasses import dataclass

SPLIT_MARKER = "// -----"

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_SYMBOL = rf"@([\w$.-]+|{_STRING})"
_FUNC = r"[a-z_]\w*\.func"  # of any dialect
_TOKEN = re.compile(
    rf"""(?P<function>(?<![\w$.@%!\#-]){_FUNC}(?![\w.])|"{_FUNC}"(?=\s*\())
      | (?P<item>^[ \t]*(?!"?{_FUNC}(?![\w.]))(?=[a-z_]\w*\.\w|module\b|"[\w.]+"\s*\(|[#!%][\w$.-]+\s*=|\{{-\#))
      | (?P<open>[({{]) | (?P<close>[)}}]) | //.* | {_STRING}""",
    re.VERBOSE | re.MULTILINE,
)
_NAME = re.compile(rf"{_FUNC}\s+(?:\w+\s+)*{_SYMBOL}|sym_name\s*=\s*({_STRING})")
_COMMENT = re.compile(rf"({_STRING})|//.*")
_NAMED = re.compile(rf"{_SYMBOL}|([#!][\w$.-]+)|dense_resource<(\w+)")
_DEFINED = re.compile(
    rf"""(?:\.func|\.global|\bmodule)\b[^@\n{{]*{_SYMBOL} | sym_name\s*=\s*({_STRING})
      | ([#!][\w$.-]+)\s*= | (\w+)\s*:\s*"0x""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Chunk:
    """A part of a file that a compiler takes as one input."""

    text: str
    line: int = 1  # of the file, where the text starts
    index: int = 0
    only: str | None = None  # the function that the chunk was cut down to
    with_rest: bool = True  # of the parts of one chunk, only the first answers for what is no function


@dataclass(frozen=True)
class Span:
    name: str
    start: int
    end: int
    line: int  # within the text, from 1


def split(text: str, marker: str | None) -> list[Chunk]:
    """The chunks that hold more than comments."""
    chunks, line = [], 1
    for index, part in enumerate(text.split(marker) if marker else [text]):
        if without_comments(part).strip():
            chunks.append(Chunk(part, line, index))
        line += part.count("\n")
    return chunks


def independent_parts(text: str) -> list[Chunk]:
    """All the chunks, even empty ones. A file whose markers are mere comments within one program is one chunk."""
    parts, line = [], 1
    for index, part in enumerate(text.split(SPLIT_MARKER)):
        # The rest of a longer line of dashes is still a comment.
        parts.append(Chunk("//" + part if index else part, line, index))
        line += part.count("\n")
    if len(parts) == 1:
        return parts
    codes = [without_comments(part.text) for part in parts]
    defined = [_names(_DEFINED, code) for code in codes]
    anywhere = set.union(*defined)
    for code, own in zip(codes, defined, strict=True):
        nesting = sum((token.lastgroup == "open") - (token.lastgroup == "close") for token in _TOKEN.finditer(code))
        if nesting or (_names(_NAMED, code) - own) & anywhere:
            return [Chunk(text)]
    return parts


def _names(pattern: re.Pattern[str], code: str) -> set[str]:
    return {"".join(groups).strip('"') for groups in pattern.findall(code)}


def definitions(text: str) -> list[Span]:
    """The outermost ops named like `func.func` that have a body."""
    extents: list[tuple[int, int]] = []
    start, depth = None, 0
    for token in _TOKEN.finditer(text):
        if start is not None and depth == 0 and token.lastgroup in ("function", "item", "close"):
            extents.append((start, token.start()))
            start = None
        if start is not None:
            depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        elif token.lastgroup == "function":
            start = token.start()
    if start is not None:
        extents.append((start, len(text)))
    spans, line, counted = [], 1, 0
    for start, end in extents:
        line, counted = line + text.count("\n", counted, start), start
        code = without_comments(text[start:end])
        if (name := _NAME.search(code)) and _has_body(code):
            spans.append(Span((name[1] or name[2]).strip('"'), start, end, line))
    return spans


def isolate(chunk: Chunk) -> list[Chunk]:
    """For each function, the chunk without the functions that it has no use for. Lines keep their numbers."""
    text, spans = chunk.text, definitions(chunk.text)
    mentions: dict[str, set[str]] = {span.name: set() for span in spans}
    for span in spans:
        symbols = re.findall(_SYMBOL, without_comments(text[span.start : span.end]))
        mentions[span.name].update(symbol.strip('"') for symbol in symbols)
    variants: list[Chunk] = []
    for name in mentions:
        needed, pending = set(), {name}
        while pending:
            needed |= pending
            pending = {other for each in pending for other in mentions.get(each, ())} - needed
        parts, position = [], 0
        for span in spans:
            if span.name not in needed:
                parts += [text[position : span.start], "\n" * text.count("\n", span.start, span.end)]
                position = span.end
        variants.append(Chunk("".join(parts) + text[position:], chunk.line, chunk.index, name, not variants))
    return variants


def leaf(name: str) -> str:
    """A symbol's own name, without the modules around it and the number that tells namesakes apart."""
    return name.rpartition("::")[2].partition("#")[0]


def without_comments(text: str) -> str:
    return _COMMENT.sub(r"\1", text)


def _has_body(code: str) -> bool:
    if code.startswith('"'):
        return re.search(r"\(\{\s*[^\s}]", code) is not None
    depth = 0
    for token in _TOKEN.finditer(code):
        if depth == 0 and token[0] == "{" and not code[: token.start()].rstrip().endswith(("attributes", ",")):
            return True
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
    return False
