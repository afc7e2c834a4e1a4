"""Finding the rules that a user names: files, folders of them, patterns, and the bundled catalogue."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.errors import InputError
from verifier.files import files_below
from verifier.ir import read_source
from verifier.rules import patterns
from verifier.rules.evaluation import require_defined_names
from verifier.rules.parser import parse_file, parse_rules
from verifier.rules.syntax import Native, Rule, RuleFile
from verifier.semantics.dialects import bundled_folder

SUFFIX = ".rewrite"


def catalogue() -> list[Rule]:
    """Those that `first.txt` names come first."""
    folder = bundled_folder("rewrites")
    files = dict.fromkeys(
        [*map(folder.joinpath, read_source(folder / "first.txt").split()), *sorted(folder.glob(f"*{SUFFIX}"))]
    )
    return [rule for path in files for rule in parse_rules(read_source(path), f"rewrites/{path.name}")]


def select(names: Sequence[str], includes: Sequence[str] = ()) -> list[Rule]:
    """The rules, each with only the variants that were asked for. No names is the whole catalogue."""
    if not names:
        return catalogue()
    files: list[str] = []
    wanted: list[str] = []
    for name in dict.fromkeys(names):
        if name == "-" or Path(name).is_file() or name.endswith((SUFFIX, *patterns.SUFFIXES)):
            files.append(name)
        elif below := files_below(name, (SUFFIX,)) if name and Path(name).is_dir() else []:
            files += below
        else:
            wanted.append(name)
    written = {
        name: parse_file(RuleFile("<stdin>" if name == "-" else name, read_source(name)))
        for name in files
        if not name.endswith(patterns.SUFFIXES)
    }
    natives = _by_name([native for _, found in written.values() for native in found])
    rules = [
        rule
        for name in files
        for rule in (written[name][0] if name in written else patterns.read(name, includes, natives))
    ]
    if not rules and not wanted:
        raise InputError("these files hold no rule; name the patterns that their `native` definitions are for")
    return rules + _from_catalogue(wanted) if wanted else rules


def _by_name(natives: Sequence[Native]) -> dict[str, Native]:
    found: dict[str, Native] = {}
    for native in natives:
        require_defined_names(native)
        if found.setdefault(native.name, native) is not native:
            raise native.file.error(f"the native {native.name} is defined twice", native.start)
    return found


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
