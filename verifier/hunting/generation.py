"""One round for one seed: make mutants, compile them together, and keep those that made the pass do something new.

What is kept depends on the compiler's answers alone, never on time or verdicts, so a seed's mutants are repeatable.
"""

from __future__ import annotations

import random
import re
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from verifier.compilers.compiler import Ending, Reply
from verifier.errors import LocatedError
from verifier.hunting.mutations import draw_steps, mutate, mutation_of
from verifier.hunting.oracle import Mutant, Oracle, Suspect, Tally
from verifier.hunting.seeds import Seed
from verifier.ir import Module, print_op
from verifier.outline import Chunk
from verifier.proving.quick_test import seems_undefined
from verifier.semantics import Dialects
from verifier.sources.failures import find_faults, first_error
from verifier.sources.jobs import Job
from verifier.sources.origins import restore_names
from verifier.workers.batches import batches
from verifier.workers.executor import GRACE, Note, Outcome, Products, Task

Recipe = tuple[int, ...]  # the steps from the seed to a mutant

_FIRST_ROUND, _LATER_ROUNDS = 12, 40  # mutants
_PARENTS = 4  # in one round
_TRIES = 6  # steps drawn for each that is wanted
_LONGEST_RECIPE, _MOST_RECIPES, _MOST_FEATURES = 8, 16, 256
_COMPILING = 4  # the compiler's time for a batch, as a multiple of the time for one check
_LOG = ("--log-actions-to=-",)
_ATTEMPT = re.compile(r"Action `apply-pattern pattern: (.*?) \((?=[%\"])(.*)")
_OP = re.compile(r'"(\w+\.[\w.]+)"\(')


@dataclass(frozen=True)
class Corpus:
    """The mutants of a seed that are kept as parents, and all else that its next round depends on. It is bounded."""

    rounds: int = 0
    recipes: tuple[Recipe, ...] = ()
    features: tuple[int, ...] = ()  # checksums of what the pass has been seen to do


@dataclass(frozen=True)
class Generated(Note):
    """The end of a round, with the seed's corpus for the next."""

    seed: Seed
    corpus: Corpus | None  # None where the seed is of no use


@dataclass(frozen=True)
class Round(Task):
    """Makes and compiles one batch of mutants of a seed, and gives a check of each."""

    seed: Seed
    corpus: Corpus
    random_seed: int  # the hunt's --seed
    mutant_timeout: float  # seconds for one mutant

    @property
    def _job(self) -> Job:
        options = replace(self.seed.job.options, timeout=max(_COMPILING * self.mutant_timeout, GRACE))
        return replace(self.seed.job, options=options)

    @property
    def deadline(self) -> float:
        """Each run of the compiler has its own limit, and at worst each mutant needs a few."""
        return 4 * _LATER_ROUNDS * len(self._job.stages) * self._job.options.timeout

    def run(self) -> Products:
        started, seed = time.monotonic(), self.seed
        if not seed.is_generic:
            [reading] = seed.job.compile(seed.job.reading, [Chunk(seed.text)])
            if reading.ending is not Ending.SUCCESS:
                complaint = first_error(reading).rpartition("error: ")[2]  # its line is not that of the test
                return self._unusable("the compiler cannot read the input", complaint)
            seed = replace(seed, text=restore_names(reading.output, Chunk(seed.text)), is_generic=True)
        try:
            module = Dialects.load(seed.job.options.encodings).parse(seed.text, seed.job.key.file)
        except LocatedError as error:
            return self._unusable("cannot parse what the compiler printed", error.message)
        name = next((key for key in module.functions if key.rpartition("::")[2] == seed.name), None)
        if name is None or (function := module.functions[name]).problem or not function.body:
            return self._unusable("the function cannot be varied", "")
        # A pass may do as it likes with a private function that nobody calls.
        function.op.attributes.pop("sym_visibility", None)
        recipes = self._mutants(module, name)
        replies = self._compiled([Chunk(text) for text in recipes])
        if not self.corpus.rounds and all(reply.ending is Ending.ERROR for reply in replies):
            for refusal in filter(None, map(seed.job.compiler.refusal, seed.job.stages)):
                return self._unusable("the compiler refuses the flags", refusal.splitlines()[0])
        mutants = [
            Mutant(seed.identity, name, text, tuple(mutation_of(step).__name__ for step in recipe))
            for text, recipe in recipes.items()
        ]
        corpus = self._next_corpus(name, recipes, replies)
        products, counts = self._sorted_out(mutants, replies)
        counts["novel"] = len(set(corpus.recipes) - set(self.corpus.recipes))
        return [Tally(seed.identity, time.monotonic() - started, counts), Generated(seed, corpus), *products]

    def lost(self, why: str) -> Products:
        if not self.corpus.rounds:
            return self._unusable("the function cannot be varied", why)
        following = replace(self.corpus, rounds=self.corpus.rounds + 1)
        return [Tally(self.seed.identity, self.deadline, Counter({"lost rounds": 1})), Generated(self.seed, following)]

    def _unusable(self, reason: str, detail: str) -> Products:
        return [self.seed.skipped(reason, detail), Generated(self.seed, None)]

    def _mutants(self, module: Module, name: str) -> dict[str, Recipe]:
        """This round's mutants, by their texts. The first round has the seed itself too."""
        dialects, is_first = Dialects.load(self.seed.job.options.encodings), not self.corpus.rounds
        rng = random.Random(f"{self.random_seed} {self.seed.identity} {self.corpus.rounds}")
        parents: list[tuple[Module, Recipe]] = [(module, ())]
        for recipe in rng.sample(self.corpus.recipes, min(_PARENTS - 1, len(self.corpus.recipes))):
            parent = module
            for step in recipe:
                parent = mutate(parent, name, dialects, step) or parent
            parents.append((parent, recipe))
        old = [print_op(parent.op) for parent, _ in parents]
        found: dict[str, Recipe] = {old[0]: ()} if is_first else {}
        for _ in range(_FIRST_ROUND if is_first else _LATER_ROUNDS):
            mutant, recipe = rng.choice(parents)
            wanted = rng.choice((1, 1, 2, 2, 3))
            clearing, steps = draw_steps(mutant, name, dialects, rng, wanted * _TRIES)
            length = len(recipe) + len(clearing) + wanted
            for step in clearing + steps:
                if len(recipe) < length and (changed := mutate(mutant, name, dialects, step)):
                    mutant, recipe = changed, (*recipe, step)
            if (text := print_op(mutant.op)) not in old:
                found.setdefault(text, recipe)
        return found

    def _compiled(self, chunks: Sequence[Chunk]) -> list[Reply]:
        """The reply for each mutant. A failure of the whole process is narrowed down to the one that caused it."""
        replies = self._job.transform(chunks, _LOG)
        shared = [at for at, reply in enumerate(replies) if reply.is_shared]
        if shared:
            hung = replies[shared[0]].ending is Ending.OUT_OF_TIME
            size = 1 if hung else (len(shared) + 3) // 4
            for group in (shared[start : start + size] for start in range(0, len(shared), size)):
                for at, reply in zip(group, self._compiled([chunks[at] for at in group]), strict=True):
                    replies[at] = reply
        return replies

    def _next_corpus(self, name: str, recipes: dict[str, Recipe], replies: Sequence[Reply]) -> Corpus:
        options = self.seed.job.options
        kept, known = list(self.corpus.recipes), dict.fromkeys(self.corpus.features)
        for (text, recipe), reply in zip(recipes.items(), replies, strict=True):
            if reply.ending is Ending.SUCCESS:
                checksums = sorted(zlib.crc32(feature.encode()) for feature in features_of(text, reply))
                if 0 < len(recipe) <= _LONGEST_RECIPE and not all(each in known for each in checksums):
                    # Anything refines what is undefined, and its children would inherit that.
                    if seems_undefined(Dialects.load(options.encodings).parse(text, ""), name, options):
                        continue
                    kept.append(recipe)
                known.update(dict.fromkeys(checksums))
        return Corpus(self.corpus.rounds + 1, tuple(kept[-_MOST_RECIPES:]), tuple(known)[-_MOST_FEATURES:])

    def _sorted_out(self, mutants: list[Mutant], replies: list[Reply]) -> tuple[list[Outcome | Task], Counter[str]]:
        job, counts = self._job, Counter[str]()
        options = replace(job.options, timeout=self.mutant_timeout, emit_smt=None, show_formula=False)
        compiled = list(zip(mutants, replies, strict=True))
        lowering = job if options.lower else None
        checks = [
            Oracle(each, reply.output, options, lowering) for each, reply in compiled if reply.ending is Ending.SUCCESS
        ]
        failed = [(each, reply) for each, reply in compiled if reply.ending in (Ending.ERROR, Ending.CRASH)]
        counts["too much for the compiler"] = len(mutants) - len(checks) - len(failed)
        readings = job.compile(job.reading, [Chunk(each.text) for each, _ in failed])
        valid = [
            each
            for each, reading in zip(failed, readings, strict=True)
            if (job.compile(job.reading, [Chunk(each[0].text)])[0] if reading.is_shared else reading).ending
            is Ending.SUCCESS
        ]
        faults = find_faults(job, [Chunk(each.text) for each, _ in valid], [reply for _, reply in valid])
        suspects = [Suspect(each, fault.kind) for (each, _), fault in zip(valid, faults, strict=True) if fault]
        counts.update(invalid=len(failed) - len(valid), declined=len(valid) - len(suspects), refuted=len(suspects))
        return [*suspects, *batches(checks)], counts


def features_of(before: str, reply: Reply) -> set[str]:
    """What the pass did: the patterns that fired, and the ops that came and went.

    The log lists attempts, not successes. But the driver leaves an op at the first pattern that succeeds, so a pattern
    that fired is among those that came last.
    """
    attempts = [*_ATTEMPT.findall(reply.printed), ("", "")]
    features = {pattern for (pattern, op), (_, following) in pairwise(attempts) if op != following}
    old, new = Counter(_OP.findall(before)), Counter(_OP.findall(reply.output))
    return features | {f"-{name}" for name in old - new} | {f"+{name}" for name in new - old}
