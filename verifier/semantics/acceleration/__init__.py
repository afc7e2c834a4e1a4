"""Long loops on constants: one iteration is run on symbols, and then compiled, or solved for where it stops."""

from verifier.semantics.acceleration.calls import PassedCall, as_event, every_call
from verifier.semantics.acceleration.overlays import cells_to_compare
from verifier.semantics.acceleration.replayer import Replayer

__all__ = ["PassedCall", "Replayer", "as_event", "cells_to_compare", "every_call"]
