"""The thresholds of the rules."""

from pydantic import BaseModel, ConfigDict, Field


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    redirects_to_home: int = Field(default=10, ge=1, description="Distinct paths that redirect to the home page")
