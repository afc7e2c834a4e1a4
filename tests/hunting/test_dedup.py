from verifier.compilers.compiler import Compiler
from verifier.findings import Finding, Key, Programs
from verifier.hunting.dedup import Deduplicator
from verifier.hunting.journal import Journal
from verifier.hunting.oracle import Mutant
from verifier.hunting.triage import Bug, Case, Triaged, _changed_ops
from verifier.options import Options
from verifier.results import Kind, Need, Result, Verdict
from verifier.semantics import Dialects
from verifier.sources.jobs import Job


def kept(*reports):
    """The positions of the reports that become findings, in the order in which they are shown."""
    journal = Journal(0)
    dedup, job = Deduplicator(journal, lambda bug: False), Job(Key("t.mlir"), Compiler("opt", "opt"), ((),), Options())
    for at, (culprit, kind, *needs) in enumerate(reports):
        finding = Finding(job.key, Result("f", Verdict.REFUTED, kind=kind, needs=needs))
        journal.cases[at] = Case(at, job, Mutant("seed", "f", ""), 1, Bug("cse", culprit, kind), finding)
        dedup.follow(Triaged(journal.cases[at], is_final=True))
    shown = [int(finding.extra["folder"].partition("-")[0]) for finding in dedup.findings()]
    assert sorted(shown) == sorted(journal.cases)
    return shown


def test_findings_are_grouped_by_pattern_and_kind():
    value = Kind.WRONG_VALUE
    assert kept(("A", Kind.CRASH), ("A", value), ("A", value), ("B", value)) == [1, 3, 0]


def test_what_needs_less_wins_and_comes_first():
    value, need = Kind.WRONG_VALUE, Need.ALIASING
    assert kept(("A", value, need), ("B", value, need), ("B", value), ("B", value, need)) == [2, 0]


def test_more_ops_make_a_new_miscompile_but_no_new_crash():
    assert kept(("[a.x]", Kind.CRASH), ("[a.x a.y]", Kind.CRASH), ("[a.y]", Kind.CRASH)) == [0, 2]
    assert kept(("[a.x]", Kind.WRONG_VALUE), ("[a.x a.y]", Kind.WRONG_VALUE)) == [0, 1]


def test_a_bug_is_named_by_ops_whose_custom_form_only_a_compiler_reads():
    text = """func.func @f(%x: tensor<2xi1>) -> tensor<?xi1> {
      %r = tosa.reduce_all %x {axis = 0 : i32} : (tensor<2xi1>) -> tensor<?xi1>
      return %r : tensor<?xi1>
    }"""
    crash = Finding(Key("t"), Result("f", Verdict.REFUTED), Programs(text, None, "f", "f", "before", "after"))
    assert _changed_ops(crash, Dialects.load()) == "[tosa.reduce_all]"
