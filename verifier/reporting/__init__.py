"""Reports of a run, for people and for machines."""

from importlib import import_module

from verifier.findings import Run

# Each format's module has `render(run) -> str`, and is loaded only when it is asked for.
FORMATS = {
    "text": "text",
    "json": "json_report",
    "markdown": "markdown",
    "html": "html",
    "junit": "junit",
    "sarif": "sarif",
}


def render(run: Run, format: str, *, terminal: bool = False) -> str:
    """For a `terminal`, text is in colour unless the environment says otherwise."""
    module = import_module(f"{__name__}.{FORMATS[format]}")
    report: str = module.render(run, module.wants_colour(terminal)) if format == "text" else module.render(run)
    return report
