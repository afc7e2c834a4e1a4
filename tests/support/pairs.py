"""Pairs written as @src and @tgt in one text."""

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

# The wall clock is far away, so that a busy machine changes no verdict.
STEADY = {"timeout": 600}


def pair_of(text, encodings=()):
    module = Dialects.load(encodings).parse(text, "pair.mlir")
    return Pair(module, module, "src", "tgt")


def check_text(text, **options):
    return check_function(pair_of(text), Options(**{**STEADY, **options}))
