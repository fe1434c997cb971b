"""The binary digits of π, from Machin's formula π = 16 arctan(1/5) − 4 arctan(1/239)."""


def binary_digits(digits: int) -> str:
    """The first `digits` bits after the point, computed with 64 more to absorb rounding."""
    digits, pi = int(digits), 0
    for weight, x in ((16, 5), (-4, 239)):
        power, n = (abs(weight) << (digits + 64)) // x, 1
        while power:
            pi += power // n if (n % 4 == 1) == (weight > 0) else -(power // n)
            power, n = power // x**2, n + 2
    return f"{pi >> 64:b}"[2:]
