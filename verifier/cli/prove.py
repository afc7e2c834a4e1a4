"""Check rules against what they expect.

A RULE is a .rewrite file, a folder of them, a .td or .pdll file of patterns, or
a name from the catalogue, as `rule` or `rule/variant`. The default is the whole
catalogue.

exit status: 0 all as expected, 1 one is not, 2 bad usage or input, 3 undecided
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from verifier.cli import flags
from verifier.errors import InputError

USAGE = "[RULE...]"
EXAMPLE = "mlir-verify prove while-to-for/buggy my-rule.rewrite"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULE", nargs="*", help="a file, a folder, a name, or - for standard input")
    parser.add_argument("--list", action="store_true", help="name the variants and what they expect, and check nothing")
    parser.add_argument("--confirm", action="store_true", help="compare each variant with the real pass")
    parser.add_argument("--suggest", action="store_true", help="look for a condition that repairs each refuted variant")
    parser.add_argument("--emit-rule", action="store_true", help="print each pattern as a rule, and check nothing")
    parser.add_argument(
        "-I", dest="includes", metavar="DIR", action="append", default=[], help="where patterns' includes are"
    )
    flags.add_compiler(parser)
    flags.add_common(parser)
    flags.add_policy(parser)


def execute(arguments: Namespace) -> int:
    for rule in arguments.rules:
        if rule.endswith(".mlir"):
            raise InputError(f"{rule} is MLIR, and `prove` takes rules; `mlir-verify check` compares MLIR files")
    if arguments.list:
        return _list(arguments)
    if arguments.emit_rule:
        return _emit_rules(arguments)

    from verifier.cli.progress import watching
    from verifier.cli.session import Session
    from verifier.findings import Finding, Run
    from verifier.results import Verdict
    from verifier.rules.catalogue import select
    from verifier.sources.rules.proofs import Proofs
    from verifier.sources.rules.suggest import add_suggestions
    from verifier.workers.executor import Progress

    with closing(Session(arguments)) as session:
        proofs = Proofs(select(arguments.rules, arguments.includes), session.options)
        confirmation = None
        if arguments.confirm:
            from verifier.compilers.compiler import Compiler
            from verifier.sources.rules.confirm import Confirmation

            confirmation = Confirmation(proofs, Compiler.find(arguments.mlir_opt, arguments.timeout))
        run, progress = Run(arguments.command, session.options), Progress()
        try:
            with watching(progress, sys.stderr.isatty()) as show:

                def count(finding: Finding) -> None:
                    if finding.result.verdict is not Verdict.REFUTED:  # most are expected, and no news
                        show(finding)

                proofs.carry_out(session.executor, progress, count)
                if confirmation:
                    confirmation.carry_out(session.executor, progress)
                if arguments.suggest:
                    add_suggestions(proofs, session.executor, progress)
        except KeyboardInterrupt:
            run.interrupted = True
        run.findings = proofs.findings()
        return session.conclude(run)


def _emit_rules(arguments: Namespace) -> int:
    from verifier.cli.session import Session
    from verifier.rules.catalogue import select

    if arguments.format != "text" or arguments.report_dir:
        raise InputError("--emit-rule gives text, and no report")
    patterns = [rule for rule in select(arguments.rules, arguments.includes) if rule.file.origin]
    if not patterns:
        raise InputError("--emit-rule needs a .td or .pdll file")
    texts = [
        f"// {rule.name} is unsupported: {' '.join(rule.problem.message.split())}\n" if rule.problem else rule.file.text
        for rule in patterns
    ]
    Session(arguments).emit("\n".join(texts))
    return 3 if any(rule.problem for rule in patterns) else 0


def _list(arguments: Namespace) -> int:
    import json

    from tabulate import tabulate

    from verifier.cli.session import Session
    from verifier.rules.catalogue import select

    if arguments.format not in ("text", "json") or arguments.report_dir:
        raise InputError("--list gives text or JSON, and no report")
    rows = [
        {"name": rule.full_name(variant), "expected": variant.expected or "proved", "file": rule.file.name}
        for rule in select(arguments.rules, arguments.includes)
        for variant in rule.variants
    ]
    as_json = arguments.format == "json"
    text = (
        json.dumps({"schema": 1, "rules": rows}, indent=1) if as_json else tabulate(rows, "keys", disable_numparse=True)
    )
    Session(arguments).emit(text + "\n")
    return 0
