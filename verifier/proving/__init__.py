"""Deciding whether one function refines another."""

from verifier.proving.checking import check_function
from verifier.proving.pair import Pair
from verifier.proving.replays import Difference, Replay, replay, replays_alike

__all__ = ["Difference", "Pair", "Replay", "check_function", "replay", "replays_alike"]
