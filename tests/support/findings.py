"""Made-up runs, for the reports."""

from verifier.errors import Location
from verifier.explaining import Call, Explanation, Fault, Grid, Line, LoopTable, Side
from verifier.findings import Finding, Invocation, Key, Programs, Run, Skipped
from verifier.results import Counterexample, Formula, Input, Kind, Need, Result, Verdict

HOSTILE = "../../x</script><img src=x onerror=\"document.title='hit'\">|``` [a](b) @you &amp;\n# \x1b[2J\x00\udc80"


def finding(name, verdict=Verdict.PROVED, file="test.mlir", line=3, **fields):
    result = Result(name, verdict, location=Location(file, line, 5), **fields)
    return Finding(Key(file, function=name), result, failing=verdict is not Verdict.PROVED)


def refutation(text):
    """With `text` wherever a user's text can stand."""
    example = Counterexample([Input(text, text, [1, 2])], [1], [2])
    made = finding(text, Verdict.REFUTED, text, reason=text, kind=Kind.WRONG_VALUE, counterexample=example)
    made.result.needs, made.result.assumptions = [Need.ALIASING], [text]
    made.result.formula = Formula((text,), (text,), (text,))
    side = Side(
        text,
        [Line(1, text, changed=True, leads=True, culprit=True, values=text)],
        Fault("poison", text, 1, text),
        [LoopTable(text, 1, 1, ["pass", text], [["0", text]])],
        [Call(0, text, differs=True)],
        1,
    )
    made.explanation = Explanation(text, side, side, [Grid(text, ["[:]"], ["0"], [["1"]], [["2"]], [[True]], True)])
    made.invocation, made.pattern = Invocation(text, text, ((text,),)), text
    made.programs = Programs(text, text + "after", text, text, text, text)
    return made


def mixed_run(text="wrong"):
    findings = [
        refutation(text),
        finding("right", assumptions=["%step > 0"]),
        finding("same", changed=False),
        finding("silent", observable=False),
        finding("slow", Verdict.UNKNOWN, reason="out of time"),
        finding("odd", Verdict.UNSUPPORTED, reason=text, unsupported=[text]),
    ]
    return Run("lit", findings=findings, skipped=[Skipped("the flags are refused", Location(text, 2), text, text)])


def long_run(count):
    return Run("lit", findings=[finding(f"f{at}") if at % 40 else refutation(f"wrong{at}") for at in range(count)])
