"""IREE's barriers, which keep passes from moving ops across them and change no value."""

from .flow import define_identity

define_identity("iree_tensor_ext.compute_barrier.start", "-> type($result)")
define_identity("iree_tensor_ext.compute_barrier.end", "-> type($result)")
