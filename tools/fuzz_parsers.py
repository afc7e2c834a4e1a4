"""Fuzz one of the readers with atheris. Any error but a located one is a crash.

usage: python tools/fuzz_parsers.py mlir|rules|drr|pdll|log|lit [LIBFUZZER_FLAGS...], such as -max_total_time=120

The seeds are the project's own test programs and its catalogue. An input that crashes is written to the current folder.
"""

import contextlib
import itertools
import random
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

ROOT = Path(__file__).parents[1]
PATTERNS = ROOT / "tests/rules/patterns"
LONGEST = 3000  # bytes
INSTANCES = 2
LOGGED = (ROOT / "examples/before.mlir").read_text(encoding="utf-8")
# Without %if, as lit's own reader never ends on some of those. A worker's deadline stops it there.
RUN_LINES = """// DEFINE: %{go} = mlir-opt %s --split-input-file
// REQUIRES: shell && !asserts
// RUN: %{go} --pass-pipeline='builtin.module(cse)' @%S/flags -o %t && cat %t | \\
// RUN:   mlir-opt --cse 2>&1 > %t.1; not mlir-opt < %t.1 | FileCheck %s
"""
WORD = re.compile(r"\s+|[%^#!@$]?\w[\w.]*|.", re.DOTALL)

with atheris.instrument_imports(include=["verifier", "mlir_verify_encodings"]):
    from verifier import outline
    from verifier.compilers.compiler import Compiler
    from verifier.compilers.logs import read_log
    from verifier.errors import LocatedError
    from verifier.ir import canonical_text, print_op, verify
    from verifier.options import Options
    from verifier.rules.catalogue import select
    from verifier.rules.expansion import Expander, choices
    from verifier.rules.parser import parse_rules
    from verifier.semantics import Dialects
    from verifier.sources.history import changes_in
    from verifier.sources.runlines import read_pipes

    DIALECTS = Dialects.load()
    list(DIALECTS)


def mlir(text):
    """What is read and valid must also read the same once it is printed."""
    with contextlib.suppress(LocatedError):
        module = DIALECTS.parse(text, "fuzz.mlir")
        for function in module.functions.values():
            module.fingerprint(function)
            if function.problem or verify(module, function, DIALECTS.spec):
                return
        try:
            again = DIALECTS.parse(print_op(module.op), "printed.mlir") if not module.skipped else module
        except LocatedError as error:
            raise AssertionError(f"the printed text cannot be read: {error}") from error
        for name, function in module.functions.items():
            assert canonical_text(function.op) == canonical_text(again.functions[name].op)


def expand(found):
    for rule in found:
        for choice in choices(rule, 64)[:INSTANCES] if not rule.problem else ():
            for variant in rule.variants:
                if instance := Expander(rule, variant, 64).instance(choice):
                    instance.pair(Options())


def rules(text):
    with contextlib.suppress(LocatedError):
        expand(parse_rules(text, "fuzz.rewrite"))


@contextlib.contextmanager
def saved(text, suffix):
    with contextlib.suppress(LocatedError), tempfile.NamedTemporaryFile(suffix=suffix, buffering=0) as file:
        file.write(text.encode())
        yield file.name


def log(text):
    with saved(text, ".log") as file:
        for source in ("", LOGGED):
            changes_in(read_log(file), source)


def lit(text):
    """RUN lines, and all that cuts a file apart without parsing it."""
    with saved(text, ".mlir") as file:
        list(read_pipes(file, Compiler("mlir-opt", "mlir-opt")))
        for chunk in outline.independent_parts(outline.without_locations(text)):
            outline.isolate(chunk)


def patterns(suffix, text):
    """One pattern, after the definitions of the tests' own file. LLVM's tools read it, so this is slow."""
    with saved(paragraphs(suffix)[0] + text, suffix) as file:
        expand(select([file, str(PATTERNS / "meanings.rewrite")]))


def paragraphs(suffix):
    """The definitions, and then each pattern."""
    text = (PATTERNS / f"arith{suffix}").read_text(encoding="utf-8")
    return re.split(r"(?m)^(?=def \w+ : (?:Pat|Offsets)|Pattern )", text)


drr, pdll = partial(patterns, ".td"), partial(patterns, ".pdll")


def uncommented(file):
    return re.sub(r"(?m)^\s*//.*\n", "", file.read_text(encoding="utf-8"))


def seeds(target):
    if target is rules:
        files = [*ROOT.glob("rewrites/*.rewrite"), *ROOT.glob("tests/rules/*/*.rewrite")]
        return [uncommented(file) for file in sorted(files)]
    if target is log:
        command = [Compiler.find().path, "--mlir-disable-threading", "--pass-pipeline=builtin.module(any(cse),inline)"]
        manners = itertools.product(("ir-before-all", "ir-after-all"), ("ir-after-all", "debuginfo", "op-generic"))
        run = partial(subprocess.run, input=LOGGED, capture_output=True, text=True, check=True)
        return [run([*command, *{f"--mlir-print-{each}" for each in manner}]).stderr for manner in manners]
    if target is lit:
        return [RUN_LINES + LOGGED, f'#a = loc("a":1:2)\n{LOGGED}// -----\nmodule @m {{\n{LOGGED}}} loc(#a)\n']
    if target in (drr, pdll):
        return paragraphs(*target.args)[1:]
    texts = [uncommented(file) for file in sorted(ROOT.glob("tests/**/*.mlir"))]
    return [
        part for text in texts for part in (text, *re.findall(r"(?ms)^func\.func .*?^}", text)) if len(part) < LONGEST
    ]


def main():
    target = {"mlir": mlir, "rules": rules, "drr": drr, "pdll": pdll, "log": log, "lit": lit}[sys.argv[1]]
    texts = seeds(target)
    vocabulary = sorted({word for text in texts for word in WORD.findall(text)})

    def mutate(data, most, seed):
        """Mostly by words, as nearly any change of a byte ends at the first error."""
        dice, words = random.Random(seed), WORD.findall(data.decode(errors="replace"))
        if not words or dice.random() < 0.2:
            return atheris.Mutate(data, most)
        at, other = dice.randrange(len(words)), dice.randrange(len(words))
        new = dice.choice(([], [dice.choice(vocabulary)], words[other : other + dice.randint(1, 4)]))
        words[at : at + dice.choice((0, 1, 1, 1, 3))] = new
        return "".join(words).encode()[:most]

    with tempfile.TemporaryDirectory() as corpus:
        for number, text in enumerate(texts):
            Path(corpus, str(number)).write_text(text, encoding="utf-8")
        arguments = [sys.argv[0], corpus, *sys.argv[2:]]
        atheris.Setup(arguments, lambda data: target(data.decode(errors="replace")), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
