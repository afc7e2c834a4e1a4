"""An import-linter contract: only the listed modules may build a result with a given verdict."""

import ast
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

BUILDERS = ("Result", "replace")


def places(source, verdict):
    """The lines where `Verdict.<verdict>` goes into a result, or is assigned to a verdict."""

    def gives(node):
        if isinstance(node, ast.IfExp):
            return gives(node.body) or gives(node.orelse)
        return ast.unparse(node) in (f"Verdict.{verdict}", repr(verdict.lower()), f"Verdict({verdict.lower()!r})")

    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).removeprefix("dataclasses.") in BUILDERS:
            values = [*node.args, *(keyword.value for keyword in node.keywords)]
        elif isinstance(node, ast.Assign) and any(ast.unparse(each).endswith(".verdict") for each in node.targets):
            values = [node.value]
        else:
            continue
        yield from (value.lineno for value in values if gives(value))


class VerdictContract(Contract):
    verdict = fields.StringField()
    modules = fields.SetField(subfield=fields.StringField())

    def check(self, graph, verbose):
        others = sorted(name for name in graph.modules - self.modules if name.startswith("verifier"))
        stems = (Path(*name.split(".")) for name in others)
        files = (stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py") for stem in stems)
        found = [f"{file}:{line}" for file in files for line in places(file.read_text("utf-8"), self.verdict)]
        return ContractCheck(kept=not found, metadata={"places": found})

    def render_broken_contract(self, check):
        for place in check.metadata["places"]:
            output.print_error(f"{place} says {self.verdict.lower()}")
