"""Two things that the lattice's vector loops need and that Numba has no words for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SCRATCH_WORDS = 2048
_WORD = ir.IntType(32)


@intrinsic
def _rotated(_context: Any, word: Any, bits: Any) -> Any:
    def build(_target: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(_WORD, [_WORD] * 3)
        funnel_shift = builder.module.declare_intrinsic("llvm.fshl", [_WORD], shape)
        return builder.call(funnel_shift, [values[0], values[0], values[1]])

    return types.uint32(types.uint32, types.uint32), build


@intrinsic
def _stack_words(_context: Any) -> Any:
    def build(_target: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        return cgutils.alloca_once(builder, _WORD, size=SCRATCH_WORDS)

    return types.CPointer(types.uint32)(), build


rotated: Any = _rotated
"""rotated(word, bits) turns 32 bits to the left. Shifts would widen each word to 64 bits."""

stack_words: Any = _stack_words
"""stack_words() points to SCRATCH_WORDS words that no array can overlap.

A loop that writes only there is vectorised without the costly checks for overlap.
"""
