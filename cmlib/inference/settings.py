"""The options of the three methods of inference."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cmlib.core.errors import InputError
from cmlib.core.validation import Count, StrictModel

LONGEST_HISTORY = 1024

Method = Literal["cssr", "subtree", "bayes"]
Test = Literal["chi2", "ks"]
Family = Literal["general", "topological", "eventually_poisson"]

_METHODS_OF: dict[str, tuple[Method, ...]] = {
    "history_length": ("cssr", "subtree"),
    "significance": ("cssr", "subtree"),
    "test": ("cssr", "subtree"),
    "morph_length": ("subtree",),
    "candidates": ("bayes",),
    "max_states": ("bayes",),
    "alpha": ("bayes",),
    "beta": ("bayes",),
}


class InferenceSettings(StrictModel):
    """Whatever is left as None is chosen from the data."""

    method: Method = Field(default="cssr", description="How to infer the machine.")
    max_history: Count | None = Field(default=None, ge=0, description="The longest history to try.")
    history_length: Count | None = Field(
        default=None,
        ge=0,
        le=LONGEST_HISTORY,
        description="cssr, subtree: use exactly this length.",
    )
    significance: float | None = Field(
        default=None, gt=0, lt=1, description="cssr, subtree: the chance of a false split."
    )
    test: Test = Field(default="chi2", description="cssr, subtree: χ² or Kolmogorov-Smirnov.")
    morph_length: Count | None = Field(
        default=None, ge=1, le=32, description="subtree: the length of the futures to compare."
    )
    candidates: Family = Field(default="general", description="bayes: the family of topologies.")
    max_states: Count | None = Field(
        default=None, ge=1, description="bayes: the largest candidate."
    )
    alpha: float = Field(
        default=1.0,
        ge=1e-6,
        le=1e6,
        description="bayes: the Dirichlet prior on each state's edges.",
    )
    beta: float = Field(
        default=4.0, ge=0, le=1e6, description="bayes: the prior is ∝ exp(−β states)."
    )

    @model_validator(mode="after")
    def _refuse_idle_options(self) -> Self:
        for name, methods in _METHODS_OF.items():
            given = getattr(self, name) != InferenceSettings.model_fields[name].default
            if given and self.method not in methods:
                hint = "; the level of its tests is `significance`" if name == "alpha" else ""
                raise InputError(
                    f"{name} is an option of {' and '.join(methods)}, not of {self.method}{hint}"
                )
        if self.max_history is not None and self.history_length is not None:
            raise InputError("give max_history or history_length, not both")
        if self.max_history is not None and self.candidates != "general":
            raise InputError(f"the {self.candidates} candidates take max_states, not max_history")
        return self
