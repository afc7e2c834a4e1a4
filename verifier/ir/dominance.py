"""Which blocks of a region dominate which."""

from verifier.ir.operations import Block, Region


class Dominance:
    """The dominance relation between the blocks of one region."""

    def __init__(self, region: Region) -> None:
        order = _reverse_postorder(region.blocks[0])
        self._bits = {block: at for at, block in enumerate(order)}
        predecessors: dict[Block, list[Block]] = {block: [] for block in order}
        for block in order:
            for successor in _successors(block):
                predecessors[successor].append(block)
        # Each block's dominators, as a set of bits. -1 is every block.
        self._dominators = dict.fromkeys(order, -1) | {order[0]: 1}
        changed = True
        while changed:
            changed = False
            for block in order[1:]:
                common = -1
                for predecessor in predecessors[block]:
                    common &= self._dominators[predecessor]
                common |= 1 << self._bits[block]
                changed |= common != self._dominators[block]
                self._dominators[block] = common

    def is_reachable(self, block: Block) -> bool:
        return block in self._bits

    def dominates(self, a: Block, b: Block) -> bool:
        """Whether every path from the entry to `b` passes through `a`. `b` must be reachable."""
        return a in self._bits and bool(self._dominators[b] >> self._bits[a] & 1)


def _successors(block: Block) -> list[Block]:
    return block.operations[-1].successors if block.operations else []


def _reverse_postorder(entry: Block) -> list[Block]:
    order, seen, path = [], {entry}, [(entry, iter(_successors(entry)))]
    while path:
        following = next((block for block in path[-1][1] if block not in seen), None)
        if following is None:
            order.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(_successors(following))))
    return order[::-1]
