"""Rewrite patterns in DRR and PDLL, as rules. LLVM's own tools read the files, and C++ is never guessed at."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from verifier.errors import InputError, Location, Unsupported
from verifier.ir import read_source
from verifier.rules.parser import parse_file
from verifier.rules.patterns import drr, pdll
from verifier.rules.patterns.building import Builder, Found
from verifier.rules.patterns.writing import rule_text
from verifier.rules.syntax import Native, Rule, RuleFile

SUFFIXES = (".td", ".pdll")


def read(file: str, includes: Sequence[str], natives: Mapping[str, Native]) -> list[Rule]:
    """A rule for each pattern. One that cannot be written as a rule has a `problem`."""
    found = (drr if file.endswith(".td") else pdll).patterns(file, read_source(file), includes)
    if not found:
        raise InputError("this file holds no pattern", Location(file))
    seen: Counter[str] = Counter()
    rules = []
    for pattern in found:
        name = re.sub(r"[^A-Za-z0-9_.-]", "_", pattern.name or f"line-{pattern.location.line}")
        seen[name] += 1
        rules.append(rule_of(pattern, name if seen[name] == 1 else f"{name}.{seen[name]}", natives))
    return rules


def rule_of(pattern: Found, name: str, natives: Mapping[str, Native]) -> Rule:
    builder = Builder(natives)
    try:
        pattern.build(builder)
        text, covers = rule_text(name, builder)
    except InputError as error:
        raise InputError(f"{name}: {error.message}", error.location or pattern.location) from None
    except Unsupported as error:
        [rule], _ = parse_file(RuleFile(pattern.location.file, f"rewrite {name} {{ source() {{}} target {{}} }}"))
        error.location = pattern.location
        return replace(rule, file=RuleFile(rule.file.name, "", pattern.location), problem=error)
    [rule], _ = parse_file(RuleFile(pattern.location.file, text, pattern.location))
    return replace(rule, covers=covers)
