"""The columns of `hidden_markov` that hold a value for each word length."""

from typing import NamedTuple


class Series(NamedTuple):
    """What a column is called, and where it ends as L grows."""

    name: str
    symbol: str
    unit: str
    limit: str | None
    """The column that holds its limit."""


SERIES = {
    "block_entropies": Series("Block entropy", "$H(L)$", "bits", None),
    "entropy_rates": Series("Entropy gain", "$h(L)$", "bits/symbol", "entropy_rate"),
    "predictability_gains": Series("Predictability gain", "$Δh(L)$", "bits/symbol²", None),
    "total_predictability_estimates": Series(
        "Total predictability", "$G(L)$", "bits/symbol", "total_predictability"
    ),
    "excess_entropy_estimates": Series("Excess entropy", "$E(L)$", "bits", "excess_entropy"),
    "transient_information_estimates": Series(
        "Transient information", "$T(L)$", "bit·symbols", "transient_information"
    ),
}
