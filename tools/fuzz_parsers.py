"""Fuzz the parser of MLIR or that of rules with atheris. Any error but a located one is a crash.

usage: python tools/fuzz_parsers.py mlir|rules [LIBFUZZER_FLAGS...], such as -max_total_time=120

The seeds are the project's own test programs and its catalogue. An input that crashes is written to the current folder.
"""

import contextlib
import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

ROOT = Path(__file__).parents[1]
LONGEST = 3000  # bytes
INSTANCES = 2
WORD = re.compile(r"\s+|[%^#!@$]?\w[\w.]*|.", re.DOTALL)

with atheris.instrument_imports(include=["verifier", "mlir_verify_encodings"]):
    from verifier.errors import LocatedError
    from verifier.ir import canonical_text, print_op, verify
    from verifier.options import Options
    from verifier.rules.expansion import Expander, choices
    from verifier.rules.parser import parse_rules
    from verifier.semantics import Dialects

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


def rules(text):
    with contextlib.suppress(LocatedError):
        for rule in parse_rules(text, "fuzz.rewrite"):
            for choice in choices(rule, 64)[:INSTANCES]:
                for variant in rule.variants:
                    if instance := Expander(rule, variant, 64).instance(choice):
                        instance.pair(Options())


def seeds(target):
    if target is rules:
        return [file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("rewrites/*.rewrite"))]
    texts = [file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("tests/**/*.mlir"))]
    return [
        part for text in texts for part in (text, *re.findall(r"(?ms)^func\.func .*?^}", text)) if len(part) < LONGEST
    ]


def main():
    target = {"mlir": mlir, "rules": rules}[sys.argv[1]]
    texts = [re.sub(r"(?m)^\s*//.*\n", "", text) for text in seeds(target)]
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
