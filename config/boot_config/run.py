"""These are the options of `boot run`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from boot_config import defaults
from boot_config.analysis import CiSettings, ClusterSettings
from boot_config.options import Whole, between


class RunSettings(ClusterSettings):
    """Options of `run`. --threads and --cluster take the place of the plan's."""

    threads: Annotated[Whole | None, between(1, defaults.MAX_THREADS)] = CiSettings.model_fields[
        "threads"
    ]  # type: ignore[assignment]
    dry_run: bool = Field(default=False, description="Show what would run, and write nothing.")
    force: bool = Field(default=False, description="Recompute jobs that are up to date too.")
    verify: bool = Field(
        default=False, description="Recompute, write nothing, and fail if stored results differ."
    )
    quiet: bool = Field(default=False, description="Log warnings and errors only.")

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.verify and (self.force or self.dry_run):
            other = "--force" if self.force else "--dry-run"
            raise ValueError(f"--verify and {other} contradict each other. Give one of them.")
        return self
