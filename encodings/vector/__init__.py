"""The vector dialect. A vector is a `Tensor`, and a scalable dimension is a multiple of the unknown `vscale`."""

from . import accesses, elements, masks, printing, products, reductions, shapes, transfers, type_cast

__all__ = ["accesses", "elements", "masks", "printing", "products", "reductions", "shapes", "transfers", "type_cast"]
