"""An inherent attribute that an encoding declares and never reads would be equal by default."""

import re
from collections import defaultdict

from support.samples import FILES, cases_of, samples_of

from verifier.ir import SEGMENT_SIZES
from verifier.semantics import Dialects

# Why a meaning need not read these, as patterns for "op attribute".
EXCUSED = {
    "compared in proving/differences.py": r"\w+\.func .*|\S+global (alignment|sym_visibility)|.* library_call",
    "a hint": r".* (no_inline|nontemporal|nofold|doc|branch_weights|mapping)|\w+\.prefetch .*",
    "it picks an instruction": r"gpu\.subgroup_mma_compute ._transpose",
    "the body says the same": r"linalg\.\w+ (cast|kind)",
    "other maps take its place": r"linalg\.\w*matmul linalg\.memoized_indexing_maps",
    "it must be set": r"tensor\.scatter unique|bufferization\.materialize_in_destination writable",
    "the type rule fixes it": r"vector\.(contract iterator_types|\w+_slice (sizes|strides))",
    "a setting of a test pass": r"test\.compare compose|test\.reify_bound (constant|vscale_m..)",
    "a tensor's values do not depend on it": r"bufferization\.alloc_tensor memory_space",
}


class Recording(dict):
    """Attributes that note which names are asked for."""

    def __init__(self, attributes, asked):
        super().__init__(attributes)
        self.asked = asked

    def __contains__(self, name):
        self.asked.add(name)
        return super().__contains__(name)

    def __getitem__(self, name):
        self.asked.add(name)
        return super().__getitem__(name)

    def get(self, name, default=None):
        self.asked.add(name)
        return super().get(name, default)


def test_every_declared_attribute_is_read_by_its_meaning():
    asked, dialects = defaultdict(set), Dialects.load()

    def unread(name):
        names = dialects.spec(name).attribute_names - asked[name] - {SEGMENT_SIZES} if dialects.spec(name) else ()
        return [each for each in names if not any(re.fullmatch(why, f"{name} {each}") for why in EXCUSED.values())]

    samples = [sample for file in FILES for sample in samples_of(file) if not sample.not_run]
    for sample in sorted(samples, key=lambda each: len(list(each.program.operations()))):
        ops = list(sample.program.operations())
        if any(unread(op.name) for op in ops):
            originals = [op.attributes for op in ops]
            for op in ops:
                op.attributes = Recording(op.attributes, asked[op.name])
            cases_of(sample)
            for op, attributes in zip(ops, originals, strict=True):
                op.attributes = attributes
    assert len(asked) > 100
    assert {name: unread(name) for name in list(asked) if unread(name)} == {}
