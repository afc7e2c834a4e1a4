"""Rounds of one seed, with the real compiler or one that fails on some mutants."""

from collections import Counter

from support.command import adds, script

from verifier.compilers.compiler import Compiler
from verifier.findings import Key
from verifier.hunting.generation import Corpus, Generated, Round, features_of
from verifier.hunting.oracle import Mutant, Oracle, Suspect, Tally
from verifier.hunting.seeds import seeds_of
from verifier.options import Options
from verifier.outline import Chunk
from verifier.proving.quick_test import seems_undefined
from verifier.results import Kind
from verifier.semantics import Dialects
from verifier.sources.jobs import Job
from verifier.workers.batches import Batch

TWO_ADDS = adds("f", 1).replace("return %sum", "%more = arith.addi %sum, %c : i32\n  return %more")


def job_of(program):
    return Job(Key("t.mlir"), Compiler(str(program), str(program)), (("--canonicalize",),), Options(timeout=60))


def rounds(program, count=1, dice=0):
    [seed], corpus, products = seeds_of(job_of(program), [Chunk(TWO_ADDS)]), Corpus(), []
    for _ in range(count):
        products += Round(seed, corpus, dice, mutant_timeout=15).run()
        bred = [each for each in products if isinstance(each, Generated)][-1]
        seed, corpus = bred.seed, bred.corpus
    return products


def compiled(products):
    return [judge.mutant.text for batch in products if isinstance(batch, Batch) for judge in batch.tasks]


def failing_on_arguments(tmp_path, mlir_opt, failure):
    """A compiler that fails where a mutation has added an argument."""
    body = f"""text=$(cat)
case "$*" in *canonicalize*) case "$text" in *%in:*) {failure};; esac;; esac
printf '%s\\n' "$text" | {mlir_opt} "$@" """
    return script(tmp_path / "opt", body)


def test_the_same_seed_gives_the_same_mutants(mlir_opt):
    first = compiled(rounds(mlir_opt, 2))
    assert len(first) > 30
    assert first == compiled(rounds(mlir_opt, 2))
    assert first != compiled(rounds(mlir_opt, 2, dice=1))


def test_a_pattern_that_fires_is_a_sign_of_that_mutant_alone(mlir_opt):
    texts = [adds("f", 1), TWO_ADDS, adds("f", 2)]
    replies = job_of(mlir_opt).transform([Chunk(text) for text in texts], ("--log-actions-to=-",))
    fired = [any(feature.endswith("AddIAddConstant") for feature in features_of("", reply)) for reply in replies]
    assert fired == [False, True, False]


def test_a_crash_costs_only_its_mutants(tmp_path, mlir_opt):
    everything = compiled(rounds(mlir_opt))
    products = rounds(failing_on_arguments(tmp_path, mlir_opt, "kill -SEGV $$"))
    suspects = [each for each in products if isinstance(each, Suspect)]
    assert {each.kind for each in suspects} == {Kind.CRASH}
    assert [each.mutant.text for each in suspects] == [text for text in everything if "%in:" in text]
    assert compiled(products) == [text for text in everything if "%in:" not in text]


def test_a_hang_costs_only_its_mutants(tmp_path, mlir_opt):
    products = rounds(failing_on_arguments(tmp_path, mlir_opt, "kill -XCPU $$"))  # out of time, without the wait
    assert products[0].counts["too much for the compiler"] > 0
    assert compiled(products)
    assert not any(isinstance(each, Suspect) for each in products)


def test_a_function_that_is_always_undefined_is_told_from_one_that_may_be():
    def is_undefined(constant):
        return seems_undefined(Dialects.load().parse(adds("f", constant).replace("addi", "divsi"), ""), "f", Options())

    assert (is_undefined(0), is_undefined(-1)) == (True, False)


def test_a_lack_of_memory_costs_only_its_mutants(tmp_path, mlir_opt):
    everything = compiled(rounds(mlir_opt))
    spared = [text for text in everything if "%in:" not in text]
    products = rounds(failing_on_arguments(tmp_path, mlir_opt, "kill -KILL $$"))  # as the kernel does
    assert compiled(products) == spared
    assert products[0].counts["too much for the compiler"] == len(everything) - len(spared) > 0


def test_a_mutant_is_judged_unchanged_proved_or_suspect():
    def judged(output):
        return Oracle(Mutant("seed", "f", adds("f", 1)), output, Options(timeout=60)).run()

    def fate(products):
        return next(each.counts for each in products if isinstance(each, Tally))

    assert fate(judged(adds("f", 1))) == Counter(unchanged=1)
    assert fate(judged(adds("f", -1).replace("addi", "subi"))) == Counter(proved=1)
    assert judged(adds("f", 2))[1].kind is Kind.WRONG_VALUE
    # No made-up input shows this one, so it is the solver's.
    rare = """%k = arith.constant 7654321 : i32
      %product = arith.muli %x, %k : i32
      %hit = arith.cmpi eq, %product, %c : i32
      %r = arith.select %hit, %x, %sum : i32
      return %r"""
    assert judged(adds("f", 1).replace("return %sum", rare))[1].kind is Kind.WRONG_VALUE
