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
_PLACE_ALIAS = re.compile(r"^(#loc\d*) = loc\(.*\)\n", re.MULTILINE)
_LOCATION_TOKEN = re.compile(rf"{_STRING}|//.*|loc\(|[%@#!^]?[\w$.]+|\S")
_COMMENT = re.compile(rf"({_STRING})|//.*")
_OP = re.compile(r'(?<![\w.#!@%])"?([a-z_]+\.[a-z_][\w.]*)')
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
        mentions[span.name] |= _symbols(text[span.start : span.end])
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


class Excerpts:
    """Cuts a module of many functions down to what one of them needs, at a cost that follows what is kept."""

    def __init__(self, text: str) -> None:
        self._text, self._spans = text, definitions(text)
        self._by_name: dict[str, list[Span]] = {}
        for span in self._spans:
            self._by_name.setdefault(span.name, []).append(span)
        edges = [0, *(at for span in self._spans for at in (span.start, span.end)), len(text)]
        self._gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        self._places = {match[1]: match[0] for gap in self._gaps for match in _PLACE_ALIAS.finditer(gap)}
        self._gaps = [_PLACE_ALIAS.sub("", gap) for gap in self._gaps]
        self._roots = _symbols("".join(self._gaps))
        self._blanks = ["\n" * text.count("\n", span.start, span.end) for span in self._spans]

    def __len__(self) -> int:
        return len(self._spans)

    def of(self, name: str) -> str:
        """Lines keep their numbers, unless the text has locations of its own."""
        needed, pending = set[str](), {leaf(name), *self._roots}
        while pending:
            needed |= pending
            spans = (span for each in pending for span in self._by_name.get(each, ()))
            pending = _symbols("".join(self._text[span.start : span.end] for span in spans)) - needed
        parts = [
            gap + (self._text[span.start : span.end] if span.name in needed else "" if self._places else blank)
            for gap, span, blank in zip(self._gaps, self._spans, self._blanks, strict=False)
        ]
        text = "".join(parts) + self._gaps[-1]
        return "".join(self._places_in(text, {}).values()) + text

    def _places_in(self, text: str, found: dict[str, str]) -> dict[str, str]:
        """The definitions of the aliases of locations, each after those that it uses."""
        for alias in re.findall(r"#loc\d*\b", text):
            if alias in self._places and alias not in found:
                self._places_in(self._places[alias].partition("=")[2], found)
                found[alias] = self._places[alias]
        return found


def _symbols(text: str) -> set[str]:
    return {symbol.strip('"') for symbol in re.findall(_SYMBOL, without_comments(text))}


def without_locations(text: str) -> str:
    """Blanks each `loc(...)` that follows an op or an argument, so that places are those in the text itself."""
    if "loc(" not in text:
        return text
    pieces, kept, depth, before = [], 0, 0, ""
    for token in _LOCATION_TOKEN.finditer(text):
        if depth:
            depth += token[0].endswith("(") - (token[0] == ")")
            if not depth:
                pieces.append(re.sub(r"[^\n]", " ", text[kept : token.end()]))
                kept = token.end()
        elif token[0] == "loc(" and before not in ("=", "[", ",", "<", "(", ":"):  # there it is an attribute
            pieces.append(text[kept : token.start()])
            kept, depth = token.start(), 1
        if not token[0].startswith("//"):
            before = token[0]
    return "".join(pieces) + text[kept:]


def leaf(name: str) -> str:
    """A symbol's own name, without the modules around it and the number that tells namesakes apart."""
    return name.rpartition("::")[2].partition("#")[0]


def without_comments(text: str) -> str:
    return _COMMENT.sub(r"\1", text)


def op_names(text: str) -> list[str]:
    """Each word that looks like the name of an op, in order."""
    return _OP.findall(re.sub(r"loc\(.*", "", without_comments(text)))


def _has_body(code: str) -> bool:
    if code.startswith('"'):
        return re.search(r"\(\{\s*[^\s}]", code) is not None
    depth = 0
    for token in _TOKEN.finditer(code):
        if depth == 0 and token[0] == "{" and not code[: token.start()].rstrip().endswith(("attributes", ",")):
            return True
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
    return False
