"""Rule files for tests."""

from support.command import as_json, write

from verifier.semantics.dialects import bundled_folder

# Smaller sets for the catalogue's large rules.
_NARROWER = {
    "any !I in index, integer": "any !I in index, i8",
    "any !I in integer": "any !I in i8",
    "tensor(i32, 1..3)": "tensor(i32, 1..2)",
}


def bundled(name, narrow=True):
    text = (bundled_folder("rewrites") / f"{name}.rewrite").read_text(encoding="utf-8")
    for wide, small in _NARROWER.items() if narrow else ():
        text = text.replace(wide, small)
    return text


def rule(clauses="", source="return %x : i8", target="return %x : i8", signature="(%x: i8) -> i8"):
    """The clauses are on line 2, the source's body on line 4, and the target's on line 7."""
    return f"rewrite demo {{\n{clauses}\nsource{signature} {{\n{source}\n}}\ntarget {{\n{target}\n}}\n}}\n"


def prove(folder, text, *flags):
    return as_json("prove", write(folder / "demo.rewrite", text), *flags)
