"""These options turn a confidence interval into a verdict."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from boot_config.options import POSITIVE, Real, Settings

Requirement = Literal["better", "higher", "lower", "equivalent", "not-worse"]
Direction = Literal["higher", "lower"]


class Hypothesis(NamedTuple):
    """What an interval is held against."""

    reference: float = 0.0
    margin: float | None = None
    require: Requirement | None = None
    simultaneous: bool = False
    # As the options give it. Most metrics know their own.
    better: Direction | None = None


class VerdictSettings(Settings):
    """What counts as a difference, and what a gate asks for."""

    against: Real | None = Field(
        default=None, title="X", description="Give p and a verdict against the number X."
    )
    margin: Annotated[Real | None, POSITIVE] = Field(
        default=None, title="M", description="A difference smaller than M does not matter."
    )
    better: Direction | None = Field(
        default=None, description="Which way is good. Every metric but mean knows its own."
    )
    require: Requirement | None = Field(
        default=None, description="Exit with 3 unless every interval meets this."
    )
    simultaneous: bool = Field(
        default=False, description="Widen the intervals so that they all hold together."
    )
