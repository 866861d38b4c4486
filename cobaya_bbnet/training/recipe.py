"""The settings of a training run. They stand apart from training so that reading them needs no torch."""

import math
from dataclasses import dataclass, field

from ..errors import BBNetError, require_choice
from ..model.spec import GELU, SIGMOID_GELU

DEFAULT_STEPS = {"precise": 400, "paper": 300}
# Time per step grows as the cube of the number of weights, and memory as its square.
MAX_PRECISE_WEIGHTS = 10_000
# The NumPy engine's folded matrices grow as the square of this.
MAX_UNITS = 2048


@dataclass(frozen=True)
class PaperSettings:
    """Section IV of the BBNet paper."""

    learning_rate: float = 5e-5
    weight_decay: float = 1e-5
    batch_size: int = 16
    dropout: float = 0.3
    max_gradient_norm: float = 1.0
    plateau_factor: float = 0.5
    plateau_patience: int = 10
    smoothness_sigma: float = 0.02
    smoothness_weight: float = 0.1
    smape_weight: float = 50.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            low = 1 if name == "batch_size" else 0
            high = 1 if name in ("dropout", "plateau_factor") else math.inf
            if not low <= value < high:
                raise BBNetError(f"{name} must be at least {low} and below {high}, not {value}.")


@dataclass(frozen=True)
class Recipe:
    """How to fit the networks."""

    name: str = "precise"
    width: int = 12
    depth: int = 2
    steps: int | None = None  # iterations of the precise recipe, or epochs of the paper's
    seed: int = 0
    device: str = "cpu"
    experts: bool | None = None  # None keeps them only if they help
    paper: PaperSettings = field(default_factory=PaperSettings)

    def __post_init__(self) -> None:
        require_choice("recipe", self.name, DEFAULT_STEPS)
        units = (self.depth + 1) * self.width
        if units > MAX_UNITS:
            raise BBNetError(f"That width and depth make {units:,} units, over the limit of {MAX_UNITS:,}.")
        weights = (self.depth + 1) * self.width**2
        if self.name == "precise" and weights > MAX_PRECISE_WEIGHTS:
            raise BBNetError(
                f"Width {self.width} and depth {self.depth} make {weights:,} weights, over the precise "
                f"recipe's limit of {MAX_PRECISE_WEIGHTS:,}. The default size already nears solver noise."
            )

    @property
    def activation(self) -> str:
        """The paper's recipe keeps the paper's GELU."""
        return GELU if self.name == "paper" else SIGMOID_GELU

    @property
    def step_count(self) -> int:
        """`steps`, or the recipe's default."""
        return self.steps or DEFAULT_STEPS[self.name]
