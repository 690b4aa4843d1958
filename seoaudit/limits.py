"""The thresholds of the rules."""

from pydantic import BaseModel, ConfigDict, Field


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    fetch_max_bytes: int = Field(default=2 * 2**20, ge=2**20, description="Bytes that Google reads of a text file")
    pdf_max_bytes: int = Field(default=64 * 2**20, ge=1, description="Bytes that Google reads of a PDF")
    soft_404_max_words: int = Field(default=300, ge=0, description="Words over which a page is no error message")
    redirect_max_hops: int = Field(default=10, ge=2, le=20, description="Redirect hops that Google follows")
    redirects_to_home: int = Field(default=10, ge=1, description="Distinct paths that redirect to the home page")
    canonical_min_shared: int = Field(default=50, ge=0, le=100, description="Percent of text shared with a canonical")
