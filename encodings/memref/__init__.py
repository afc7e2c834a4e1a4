"""The memref dialect: buffers, views of them, and accesses."""

from .._dma import define_dma
from . import access, allocation, layout_views, shape_views

__all__ = ["access", "allocation", "layout_views", "shape_views"]

define_dma("memref")
