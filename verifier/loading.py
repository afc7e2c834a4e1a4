"""From the texts of two modules to the pair of functions that is checked."""

from dataclasses import replace
from functools import lru_cache

from verifier.findings import Programs
from verifier.ir import Module
from verifier.options import Options
from verifier.proving import Pair
from verifier.semantics import Dialects


@lru_cache(maxsize=6)
def _parse(text: str, file: str, dialects: Dialects) -> Module:
    return dialects.parse(text, file)


def modules_of(programs: Programs, options: Options) -> tuple[Module, Module]:
    """The source and the target. A worker parses each text once for all its functions."""
    assert programs.after is not None
    dialects = Dialects.load(options.encodings)
    source = _parse(programs.before, programs.before_file, dialects)
    return source, _parse(programs.after, programs.after_file, dialects)


def pair_of(programs: Programs, name: str, options: Options) -> Pair:
    """The source's function `name` and its counterpart, under --assume."""
    source, target = modules_of(programs, options)
    pair = Pair(
        source=source, target=target, source_name=name, target_name=programs.target_name or name, passes=programs.passes
    )
    if options.assume:
        from verifier.rules import preconditions

        pair = replace(pair, requires=preconditions(options.assume))
    return pair
