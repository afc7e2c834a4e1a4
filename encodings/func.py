"""The func dialect."""

from ._functions import define_functions

define_functions("func")
