"""The file from which a hunt goes on. A finding is stored as its input, and is checked again on resuming."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path

from verifier.compilers.compiler import Compiler
from verifier.errors import InputError
from verifier.files import write_whole
from verifier.findings import Key
from verifier.hunting.generation import Corpus
from verifier.hunting.oracle import Mutant
from verifier.hunting.triage import Bug, Case
from verifier.options import Options
from verifier.results import Json
from verifier.sources.jobs import Job

FILE = "hunt.json"
VERSION = 1


@dataclass
class Effort:
    """What has gone into one seed."""

    corpus: Corpus = field(default_factory=Corpus)
    seconds: float = 0.0
    counts: Counter[str] = field(default_factory=Counter)  # its mutants by fate, and its suspects by kind and needs


@dataclass
class Journal:
    """The state of a hunt, as `hunt.json` stores it."""

    seed: int
    efforts: dict[str, Effort] = field(default_factory=dict)  # by the seed's identity
    cases: dict[int, Case] = field(default_factory=dict)  # the findings, and the suspects that are not yet settled
    numbered: int = 0  # how many cases there have been

    def write(self, folder: Path) -> None:
        efforts = {
            identity: [each.corpus.rounds, each.corpus.recipes, each.corpus.features, each.seconds, each.counts]
            for identity, each in self.efforts.items()
            if each.corpus.rounds
        }
        cases = [_stored(case) for case in self.cases.values()]
        whole = {"version": VERSION, "seed": self.seed, "numbered": self.numbered, "cases": cases, "efforts": efforts}
        write_whole(folder / FILE, json.dumps(whole) + "\n")

    @staticmethod
    def read(folder: Path, compiler: Compiler, options: Options) -> Journal:
        path = folder / FILE
        try:
            whole = json.loads(path.read_text(encoding="utf-8-sig"))
            if whole["version"] != VERSION:
                raise InputError(f"{path} is of version {whole['version']}; this release reads {VERSION}")
            efforts = {
                identity: Effort(Corpus(rounds, tuple(map(tuple, recipes)), tuple(features)), seconds, Counter(counts))
                for identity, (rounds, recipes, features, seconds, counts) in whole["efforts"].items()
            }
            cases = [_restored(each, compiler, options) for each in whole["cases"]]
            return Journal(whole["seed"], efforts, {case.number: case for case in cases}, whole["numbered"])
        except OSError as error:
            raise InputError(f"there is no hunt to resume: cannot read {path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not a file that `hunt` wrote") from error


def _stored(case: Case) -> Json:
    job = case.job
    return {
        "number": case.number,
        "key": astuple(job.key),
        "line": case.line,
        "stages": job.stages,
        "pass": job.pass_name,
        "mutant": asdict(case.mutant),
        "bug": case.bug,
    }


def _restored(stored: Json, compiler: Compiler, options: Options) -> Case:
    key, mutant = Key(*stored["key"]), Mutant(**stored["mutant"])
    # Flags from a file are data, like those of a lit test.
    confined = replace(compiler, test_folder=str(Path(key.file).absolute().parent))
    job = Job(key, confined, tuple(map(tuple, stored["stages"])), options, pass_name=stored["pass"])
    return Case(stored["number"], job, mutant, stored["line"], stored["bug"] and Bug(*stored["bug"]))
