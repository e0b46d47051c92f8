"""Z and Hilbert orders of voxels. A key holds a voxel's code in its lowest 48 bits, and its cloud above them."""

from functools import cache
from itertools import permutations, product

import torch
from torch import Tensor

CODE_BITS = 48
AXES = tuple(0x249249249249 << shift for shift in (2, 1, 0))
"""The bits of x, y and z in a Z code."""
CLOUD = -1 << CODE_BITS
ORIGIN = 2**15
"""The coordinate in a code of the voxel at zero."""
REACH = ORIGIN - 8
"""The most voxels from zero along an axis. A point beyond joins the outermost voxel."""
SPREAD = (16, 0x0000FF0000FF), (8, 0x00F00F00F00F), (4, 0x0C30C30C30C3), (2, AXES[2])
"""The shifts and masks that put two zeros between the bits of a coordinate."""
STRIDE = 12
"""The bits of a code that one look-up translates."""


def z_codes(voxels: Tensor) -> Tensor:
    """int64 [n], from whole coordinates [n, 3], which count modulo 2^16."""
    bits = voxels.long() & 0xFFFF
    for shift, keep in SPREAD:
        bits = (bits | bits << shift) & keep
    return bits[:, 0] << 2 | bits[:, 1] << 1 | bits[:, 2]


def swap_xy(keys: Tensor) -> Tensor:
    """The Z keys of the same voxels with x and y exchanged."""
    return (keys & AXES[0]) >> 1 | (keys & AXES[1]) << 1 | keys & (AXES[2] | CLOUD)


def hilbert_keys(keys: Tensor) -> Tensor:
    """From Z keys."""
    table, digits = hilbert_table(keys.device), (1 << STRIDE) - 1
    result, entry = keys >> CODE_BITS, torch.zeros_like(keys)
    for shift in range(CODE_BITS - STRIDE, -1, -STRIDE):
        entry = table[entry & ~digits | keys >> shift & digits]
        result = result << STRIDE | entry & digits
    return result


@cache
def hilbert_table(device: torch.device) -> Tensor:
    """Skilling's method (2004) as an automaton: state and Z digits in, next state and Hilbert digits out.

    A state is the order and the inversions that higher bits have given the axes, and the parity of the Gray code.
    """
    states = list(product(permutations(range(3)), product((0, 1), repeat=3), (0, 1)))
    numbers, moves = {state: number for number, state in enumerate(states)}, []
    for (order, inverted, parity), digit in product(states, range(8)):
        axes, result = [[axis, flip] for axis, flip in zip(order, inverted, strict=True)], 0
        for place, bit in enumerate([digit >> 2 - axis & 1 ^ flip for axis, flip in axes]):
            if bit:
                axes[0][1] ^= 1
            else:
                axes[0], axes[place] = axes[place], axes[0]
            parity ^= bit
            result = result << 1 | parity
        moves.append((numbers[tuple(axis for axis, _ in axes), tuple(flip for _, flip in axes), parity], result))
    following, written = torch.tensor(moves).view(len(states), 8, 2).unbind(2)
    state, digits = following, written
    for _ in range(STRIDE // 3 - 1):
        state, digits = following[state].flatten(1), (digits[..., None] << 3 | written[state]).flatten(1)
    return (state << STRIDE | digits).flatten().to(device)
