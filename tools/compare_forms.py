"""List the functions whose text gives other IR than the generic form that a compiler prints of it.

usage: python tools/compare_forms.py FOLDER, with the compiler in $MLIR_OPT or on PATH

MLIR simplifies affine expressions as it reads them, so differences within those are only counted.
"""

import re
import sys
from collections import Counter
from contextlib import suppress

from verifier.compilers.compiler import Compiler
from verifier.errors import LocatedError
from verifier.files import files_below
from verifier.ir import read_source
from verifier.outline import SPLIT_MARKER
from verifier.semantics import Dialects

FLAGS = ("--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic")
AFFINE = re.compile(r"affine_(map|set)<.*?\)>")


def fingerprints(file, compiler):
    """Of each function that can be read in both forms."""
    parse, text = Dialects.load().parse, read_source(file)
    chunks, printed = text.split(SPLIT_MARKER), compiler.run(FLAGS, text, 60).output.split(SPLIT_MARKER)
    for texts in zip(chunks, printed, strict=True) if len(chunks) == len(printed) else ():
        with suppress(LocatedError):
            modules = [parse(each, file) for each in texts]
            for name in modules[0].functions:
                if all(name in each.functions and not each.functions[name].problem for each in modules):
                    yield name, *(each.fingerprint(each.functions[name]) for each in modules)


def main():
    compiler, counts = Compiler.find(), Counter()
    for file in files_below(sys.argv[1], (".mlir",)):
        for name, custom, generic in fingerprints(file, compiler):
            lines = zip(*(AFFINE.sub("", each).splitlines() for each in (custom, generic)), strict=False)
            if first := next(((ours, theirs) for ours, theirs in lines if ours != theirs), None):
                print(f"{file}: @{name}", *first, sep="\n")
            counts["differ" if first else "are the same" if custom == generic else "differ in affine expressions"] += 1
    print(", ".join(f"{count} {what}" for what, count in counts.most_common()))


if __name__ == "__main__":
    main()
