"""The stationary distribution of a large, sparse machine, from a good first guess."""

from cmlib.core.compiled import kernel
from cmlib.inference.tree import Indices, Weights


@kernel
def settle(
    targets: Indices, counts: Weights, most_steps: int, occupation: Weights, scratch: Weights
) -> None:
    """Iterate π ← π (1 + 3T) / 4 in place, where T is `counts` with normalised rows.

    Transient states drain away. Standing still a quarter of the time damps periodic machines.
    `scratch` has two rows as long as `occupation`.
    """
    n_states, alphabet_size = targets.shape
    for state in range(n_states):
        total = 0.0
        for symbol in range(alphabet_size):
            total += counts[state, symbol]
        scratch[0, state] = 1 / total if total > 0 else 0.0
        scratch[1, state] = 0.0
    for _ in range(most_steps):
        for state in range(n_states):
            flow = occupation[state] * scratch[0, state]
            for symbol in range(alphabet_size):
                if counts[state, symbol] > 0:
                    scratch[1, targets[state, symbol]] += flow * counts[state, symbol]
        change = mass = 0.0
        for state in range(n_states):
            step = 0.75 * (scratch[1, state] - occupation[state])
            occupation[state] += step
            change, mass = change + abs(step), mass + occupation[state]
            scratch[1, state] = 0.0
        if change <= 1e-10 * mass:
            break
