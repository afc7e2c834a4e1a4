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
from verifier.hunting import JOURNAL
from verifier.hunting.generation import Corpus
from verifier.hunting.oracle import Mutant
from verifier.hunting.triage import Bug, Case
from verifier.options import Options
from verifier.results import Json
from verifier.sources.jobs import Job

VERSION = 1

# The types in the file. A list stands for any number of its one element, and a tuple for a list of just these.
_CASE = {
    "number": int,
    "key": (str, int, int, int, str),
    "line": int,
    "stages": [[str]],
    "pass": str | None,
    "mutant": {"origin": str, "name": str, "text": str, "steps": [str]},
}
_BUG = (str, str, str)
_EFFORT = (int, [[int]], [int], int | float, dict)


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
        write_whole(folder / JOURNAL, json.dumps(whole) + "\n")

    @staticmethod
    def read(folder: Path, compiler: Compiler, options: Options) -> Journal:
        path = folder / JOURNAL
        try:
            whole = json.loads(path.read_text(encoding="utf-8-sig"))
            if whole["version"] != VERSION:
                raise InputError(f"{path} is of version {whole['version']!r}; this release reads {VERSION}")
            _require_types(whole)
            efforts = {
                identity: Effort(Corpus(rounds, tuple(map(tuple, recipes)), tuple(features)), seconds, Counter(counts))
                for identity, (rounds, recipes, features, seconds, counts) in whole["efforts"].items()
            }
            cases = [_restored(each, compiler, options) for each in whole["cases"]]
            return Journal(whole["seed"], efforts, {case.number: case for case in cases}, whole["numbered"])
        except OSError as error:
            raise InputError(f"there is no hunt to resume: cannot read {path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is not a file that `hunt` wrote: {why}") from error


def _require_types(whole: Json) -> None:
    _require(whole, {"seed": int, "numbered": int, "cases": [_CASE], "efforts": dict}, "")
    for at, case in enumerate(whole["cases"]):
        _require(case["bug"], type(None) if case["bug"] is None else _BUG, f".cases[{at}].bug")
        if not case["stages"] or case["number"] > whole["numbered"]:
            raise ValueError(f".cases[{at}] has no flags, or too high a number")
    for identity, effort in whole["efforts"].items():
        _require(effort, _EFFORT, f".efforts.{identity}")
        _require(list(effort[-1].values()), [int], f".efforts.{identity}[4]")
        if min(effort[0], effort[3], *effort[-1].values()) < 0:
            raise ValueError(f".efforts.{identity} has a negative count")


def _require(value: Json, shape: Json, place: str) -> None:
    if isinstance(shape, dict) and isinstance(value, dict):
        for name in shape:
            _require(value[name], shape[name], f"{place}.{name}")
    elif isinstance(shape, list | tuple) and isinstance(value, list):
        shapes = shape * len(value) if isinstance(shape, list) else shape
        if len(shapes) != len(value):
            raise ValueError(f"{place} has the wrong length")
        for at, each in enumerate(value):
            _require(each, shapes[at], f"{place}[{at}]")
    elif isinstance(shape, dict | list | tuple) or not isinstance(value, shape):
        raise ValueError(f"{place} has the wrong type")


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
