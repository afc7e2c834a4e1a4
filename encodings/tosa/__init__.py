"""The tosa dialect, in generic form, with the meaning that version 1.0 of the TOSA specification gives it."""

from . import convolutions, elementwise, layout, pooling, reductions, sampling, scaling

__all__ = ["convolutions", "elementwise", "layout", "pooling", "reductions", "sampling", "scaling"]
