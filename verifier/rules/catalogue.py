"""Finding the rules that a user names: files, folders of them, and the bundled catalogue."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.errors import InputError
from verifier.files import files_below
from verifier.ir import read_source
from verifier.rules.parser import parse_rules
from verifier.rules.syntax import Rule
from verifier.semantics.dialects import bundled_folder

SUFFIX = ".rewrite"


def catalogue() -> list[Rule]:
    files = sorted(bundled_folder("rewrites").glob(f"*{SUFFIX}"))
    return [rule for path in files for rule in parse_rules(read_source(path), f"rewrites/{path.name}")]


def select(names: Sequence[str]) -> list[Rule]:
    """The rules, each with only the variants that were asked for. No names is the whole catalogue."""
    if not names:
        return catalogue()
    rules: list[Rule] = []
    wanted: list[str] = []
    for name in dict.fromkeys(names):
        if name == "-" or Path(name).is_file() or name.endswith(SUFFIX):
            rules += parse_rules(read_source(name), "<stdin>" if name == "-" else name)
        elif files := files_below(name, (SUFFIX,)) if name and Path(name).is_dir() else []:
            rules += select(files)
        else:
            wanted.append(name)
    return rules + _from_catalogue(wanted) if wanted else rules


def _from_catalogue(wanted: Sequence[str]) -> list[Rule]:
    rules = catalogue()
    known = {name for rule in rules for name in (rule.name, *map(rule.full_name, rule.variants))}
    for name in wanted:
        if name not in known:
            close = difflib.get_close_matches(name, sorted(known), n=1)
            hint = f"did you mean {close[0]}?" if close else "`prove --list` names the catalogue"
            raise InputError(f"`{name}` is neither a file nor a rule of the catalogue; {hint}")
    kept = [
        replace(rule, variants=[each for each in rule.variants if {rule.name, rule.full_name(each)} & set(wanted)])
        for rule in rules
    ]
    return [rule for rule in kept if rule.variants]
