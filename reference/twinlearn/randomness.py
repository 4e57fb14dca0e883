"""Random draws that are a pure function of a key and a position (chapter 1).

There is no generator with a hidden state, so the order in which draws are made cannot matter.
A draw also serves as a key, which gives each epoch, tree or node a stream of its own.
"""

__all__ = ["draw", "draw_below", "permutation"]

WORD = 2**64


def draw(key: int, position: int) -> int:
    """Alg. 1.4, SplitMix64: the 64 random bits at one position of a key's stream.

    >>> hex(draw(0, 0))
    '0xe220a8397b1dcdaf'
    """
    z = (key + (position + 1) * 0x9E3779B97F4A7C15) % WORD
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB % WORD
    return z ^ (z >> 31)


def draw_below(n: int, key: int, position: int) -> int:
    """Alg. 1.4, one of 0, 1, … n − 1: the draw's top 32 bits, as a fraction of n.

    >>> [draw_below(6, 0, position) for position in range(5)]
    [5, 2, 0, 5, 0]
    """
    top_bits = draw(key, position) >> 32
    return top_bits * n // 2**32


def permutation(n: int, key: int) -> list[int]:
    """Alg. 1.4, a shuffle: 0, 1, … n − 1 in the order of their draws, which are all different.

    >>> permutation(5, 0)
    [2, 4, 1, 0, 3]
    """
    return sorted(range(n), key=lambda position: draw(key, position))
