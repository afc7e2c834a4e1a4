"""The memref dialect: buffers, views of them, and accesses."""

from . import access, allocation, layout_views, shape_views

__all__ = ["access", "allocation", "layout_views", "shape_views"]
