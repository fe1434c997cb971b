"""What the systems that are solved in closed form have in common."""

EXACT = {
    "entropy_rate_error": 0.0,
    "excess_entropy_error": 0.0,
    "statistical_complexity_error": 0.0,
    "converged": True,
}
"""The error columns of a closed form."""
