"""Mapping a compiler's output back to the user's file: its line numbers, and the names of its values."""

import re

from verifier.outline import Chunk

# MLIR 19 counts a split input's lines from the start of each chunk, and later versions from the start of the input.
_INPUT = r"(?:within split at <stdin>:(\d+) offset |<stdin>)"
_LOCATION = re.compile(rf'"{_INPUT}":(\d+)(:\d+ to )?(?:(\d+)(?=:))?')
_MESSAGE = re.compile(rf"{_INPUT}:(\d+)")

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PLACE = rf"loc\((?:(#loc\d*)|{_STRING}:(\d+):(\d+))\)"
_ALIAS = re.compile(rf"^(#loc\d*) = loc\({_STRING}:(\d+):(\d+)\)$", re.MULTILINE)
_ARGUMENT = re.compile(rf"(%\w+): (?:[^%]*?{_PLACE})?")
_RESULT = re.compile(r"(%\w+)(?::\d+)? = ")
_LAST_PLACE = re.compile(_PLACE + "$")
_USERS_NAME = r"%[\w$.-]+"
_NAME_BEFORE = re.compile(rf"(?:^|[{{:])\s*({_USERS_NAME})(?::\d+)?\s*=\s*$")


def relocate(output: str, file: str, shift: int) -> str:
    """Names `file` in the locations that name standard input, and adds `shift` to their lines."""
    quoted = re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):02X}", file)

    def moved(match: re.Match[str]) -> str:
        offset = shift + int(match[1] or 1) - 1
        last = int(match[4]) + offset if match[4] else ""
        return f'"{quoted}":{max(int(match[2]) + offset, 0)}{match[3] or ""}{last}'

    return _LOCATION.sub(moved, output)


def relocate_messages(messages: str, file: str, shift: int) -> str:
    return _MESSAGE.sub(lambda match: f"{file}:{_line(match) + shift}", messages)


def errors_by_line(messages: str) -> list[tuple[int, str]]:
    """Each error that points into standard input, after its line there."""
    places = [(_MESSAGE.match(message), message) for message in messages.splitlines() if ": error: " in message]
    return [(_line(place), message) for place, message in places if place]


def printed_by_line(printed: str) -> list[tuple[int, str]]:
    """Each line that holds a location in standard input, after its line there."""
    places = [(_LOCATION.search(line), line) for line in printed.splitlines()]
    return [(_line(place), line) for place, line in places if place]


def _line(place: re.Match[str]) -> int:
    return int(place[1] or 1) - 1 + int(place[2])


def restore_names(generic: str, chunk: Chunk) -> str:
    """Gives each value the name that stands at its location in the chunk, or else one like `%_3`.

    Generic form numbers values through the whole module. The new names are distinct within each function.
    """
    aliases = {name: (line, column) for name, line, column in _ALIAS.findall(generic)}
    users_lines = chunk.text.split("\n")
    lines = generic.split("\n")

    def around(alias: str, line: str, column: str) -> tuple[str, str]:
        line, column = aliases.get(alias, (line or "0", column or "1"))
        index, cut = int(line) - chunk.line, int(column) - 1
        text = users_lines[index] if 0 <= index < len(users_lines) else ""
        return text[:cut], text[cut:]

    definitions: list[tuple[int, str, str | None]] = []  # the line, the compiler's name, the user's
    unfinished: dict[int, int] = {}  # by indentation: the op whose location follows its regions
    functions: dict[int, int] = {}  # the indentation of each line that starts a function
    outermost = len(generic)
    for number, line in enumerate(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        if re.match(r'"\w+\.func"', code):
            functions[number] = indent
        elif code.startswith("^"):
            for name, *place in _ARGUMENT.findall(code):
                found = re.match(_USERS_NAME, around(*place)[1])
                definitions.append((number, name, found[0] if found else None))
                outermost = min(outermost, indent + 1)
        elif result := _RESULT.match(code):
            unfinished[indent] = len(definitions)
            definitions.append((number, result[1], None))
            outermost = min(outermost, indent)
        if indent in unfinished and not code.startswith("^") and not code.endswith("{"):
            index, last = unfinished.pop(indent), _LAST_PLACE.search(code)
            if last and (found := _NAME_BEFORE.search(around(*last.groups(""))[0])):
                definitions[index] = (*definitions[index][:2], found[1])

    # Names may repeat only from one function to the next, and only if no value is defined around the functions.
    fresh_starts = [number for number, indent in reversed(functions.items()) if indent < outermost]
    names: dict[str, str] = {}
    taken: set[str] = set()
    for number, old, wanted in definitions:
        if old in names:
            return generic
        while fresh_starts and fresh_starts[-1] < number:
            fresh_starts.pop()
            taken = set()
        stem = wanted if wanted and not wanted[1].isdigit() else "%"
        name, count = wanted, len(taken)
        while name is None or name in taken:
            name, count = f"{stem}_{count}", count + 1
        names[old] = name
        taken.add(name)
    return re.sub(rf"{_STRING}|%\w+", lambda match: names.get(match[0], match[0]), generic)
