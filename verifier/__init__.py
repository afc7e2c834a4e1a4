"""Translation validation for MLIR: `check` two texts, or `prove` a rule, and read the `Report`."""

TYPE_CHECKING = False  # importing `typing` would slow the start of every command
if TYPE_CHECKING:
    from verifier.api import Counterexample, InputError, Report, Result, check, prove

__all__ = ["Counterexample", "InputError", "Report", "Result", "check", "prove"]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from verifier import api

        return getattr(api, name)

    def __dir__():
        return __all__
