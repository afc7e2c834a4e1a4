"""Reports of a run, for people and for machines."""

from importlib import import_module

from verifier.drivers.findings import Run

# Each format's module has `render(run) -> str`, and is loaded only when it is asked for.
FORMATS = {"text": "text", "json": "json_report"}


def render(run: Run, format: str) -> str:
    report: str = import_module(f"{__name__}.{FORMATS[format]}").render(run)
    return report
