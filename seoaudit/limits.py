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
    title_max_chars: int = Field(default=60, ge=0, description="Characters of a title")
    title_min_chars: int = Field(default=30, ge=0, description="Characters of a title, at least")
    title_max_pixels: int = Field(default=561, ge=0, description="Width of a title in search results")
    description_max_chars: int = Field(default=155, ge=0, description="Characters of a description")
    description_min_chars: int = Field(default=70, ge=0, description="Characters of a description, at least")
    description_max_pixels: int = Field(default=985, ge=0, description="Width of a description in search results")
    h1_max_chars: int = Field(default=70, ge=0, description="Characters of an h1")
    h2_min_words: int = Field(default=300, ge=0, description="Words from which a page should have an h2")
    noindex_sitewide_percent: int = Field(default=80, ge=0, le=100, description="Percent of pages that are noindex")
    content_min_words: int = Field(default=200, ge=0, description="Words of main text, at least")
    thin_for_template_percent: int = Field(
        default=25, ge=0, le=100, description="Percent of the median words of a page's siblings, at least"
    )
    near_duplicate_percent: int = Field(
        default=90, ge=50, le=100, description="Percent of shared text from which pages are near duplicates"
    )
    siblings_min_pages: int = Field(default=5, ge=0, description="Pages that a template needs before they are compared")
    siblings_percent: int = Field(
        default=80, ge=0, le=100, description="Percent of siblings that have what a page lacks"
    )
    url_max_chars: int = Field(default=115, ge=0, description="Characters of a URL")
    url_max_parameters: int = Field(default=3, ge=0, description="Parameters of a URL")
    trap_min_urls: int = Field(default=1000, ge=0, description="URLs of one pattern with nearly equal content")
    max_click_depth: int = Field(default=4, ge=0, description="Clicks from the start")
    max_internal_links: int = Field(default=1000, ge=0, description="Internal links on a page")
    max_external_links: int = Field(default=100, ge=0, description="Outside links on a page")
    alt_max_chars: int = Field(default=100, ge=0, description="Characters of an alt text")
    image_max_bytes: int = Field(default=200_000, ge=0, description="Bytes of an image")
    image_warning_bytes: int = Field(default=500_000, ge=0, description="Bytes of an image, for a warning")
    old_format_max_bytes: int = Field(
        default=100_000, ge=0, description="Bytes of a JPEG or PNG that has no modern choice"
    )
    gif_max_bytes: int = Field(default=500_000, ge=0, description="Bytes of a GIF")
    image_max_scale: int = Field(default=2, ge=1, description="Times that an image is larger than it is drawn")
    hero_min_pixels: int = Field(default=200, ge=0, description="Side of a square as large as a main image, at least")
    scripted_text_percent: int = Field(
        default=30, ge=0, le=100, description="Percent of the main text that scripts add or remove"
    )
    scripted_text_min_words: int = Field(default=20, ge=0, description="Words that scripts add or remove, at least")
    overflow_max_pixels: int = Field(default=4, ge=0, description="Width by which a page exceeds a phone's screen")
    social_image_min_pixels: int = Field(default=200, ge=0, description="Sides of an og:image, at least")
    first_byte_max_ms: int = Field(default=800, ge=0, description="Milliseconds to the first byte")
    html_max_bytes: int = Field(default=1_000_000, ge=0, description="Bytes of HTML, decompressed")
    uncompressed_max_bytes: int = Field(default=1400, ge=0, description="Bytes of text that may go uncompressed")
    asset_cache_min_days: int = Field(
        default=7, ge=0, description="Days for which a static file is cacheable, at least"
    )
    page_max_bytes: int = Field(default=3_000_000, ge=0, description="Bytes of a page with all that it loads")
    page_max_requests: int = Field(default=100, ge=0, description="Resources that a page loads")
    script_max_bytes: int = Field(default=500_000, ge=0, description="Bytes of a script")
    stylesheet_max_bytes: int = Field(default=150_000, ge=0, description="Bytes of a stylesheet")
    dom_max_elements: int = Field(default=1500, ge=0, description="Elements of a document")
    dom_max_depth: int = Field(default=32, ge=20, description="Levels of nesting")
    certificate_min_days: int = Field(default=14, ge=0, description="Days that a certificate has left, at least")
    sitemap_max_urls: int = Field(default=50_000, ge=0, description="Entries of a sitemap")
    sitemap_max_bytes: int = Field(default=52_428_800, ge=0, description="Bytes of a sitemap, decompressed")
    lastmod_uniform_percent: int = Field(
        default=90, ge=0, le=100, description="Percent of a sitemap's entries with one lastmod"
    )
    words_changed_percent: int = Field(default=20, ge=0, description="Percent by which a page's words have moved")
    content_kept_percent: int = Field(default=90, ge=0, le=100, description="Percent of a text that is kept, at least")
    depth_changed_clicks: int = Field(default=2, ge=1, description="Clicks by which a page has moved")
    links_changed_percent: int = Field(default=50, ge=0, description="Percent by which a page's links have moved")
    sitemap_shrink_percent: int = Field(default=10, ge=0, le=100, description="Percent by which the sitemaps shrank")
