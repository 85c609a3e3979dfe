"""The engine for processors: Numba kernels over vectors, on threads."""

from numba import types

from cellsteer.engines import logic
from cellsteer.jit.compiling import inline
from cellsteer.jit.internals import implement
from cellsteer.jit.words import LINE, any_lane_set

implement(logic.any_set, any_lane_set, types.boolean, LINE)
implement(
    logic.any_set,
    lambda builder, lane: builder.icmp_unsigned("!=", lane, lane.type(0)),
    types.boolean,
    types.uint64,
)
for function in logic.SHARED:
    inline(function)
