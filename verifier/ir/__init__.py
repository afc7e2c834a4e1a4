"""MLIR's types, attributes and operations."""

from verifier.ir.affine import *  # noqa: F403
from verifier.ir.attributes import *  # noqa: F403
from verifier.ir.operations import *  # noqa: F403
from verifier.ir.types import *  # noqa: F403
