"""Rule files for tests."""

from support.command import as_json, write

from verifier.options import Options
from verifier.semantics.dialects import bundled_folder

PATIENT = Options(timeout=60)  # so long that the machine's load decides nothing


def bundled(name):
    return (bundled_folder("rewrites") / f"{name}.rewrite").read_text(encoding="utf-8")


def rule(clauses="", source="return %x : i8", target="return %x : i8", signature="(%x: i8) -> i8"):
    """The clauses are on line 2, the source's body on line 4, and the target's on line 7."""
    return f"rewrite demo {{\n{clauses}\nsource{signature} {{\n{source}\n}}\ntarget {{\n{target}\n}}\n}}\n"


def prove(folder, text, *flags):
    return as_json("prove", write(folder / "demo.rewrite", text), "--timeout", PATIENT.timeout, *flags)
