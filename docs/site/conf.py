"""Sphinx's settings. The source folder is the whole repository, so GitHub's links work here too."""

import sys
from pathlib import Path

import twinlearn

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "twinlearn"
release = twinlearn.__version__
extensions = ["myst_parser", "twin_code", "mathml", "navigation"]

root_doc = "README"
include_patterns = ["*.md", "docs/**.md"]
exclude_patterns = [".*", "build", "dist"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = False  # As on GitHub, where "$5 or $6" is not a formula.
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False  # It would turn the -- of an option into a dash.

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = html_show_copyright = html_show_sphinx = html_use_index = False
html_show_search_summary = False  # It fetches pages, which a browser forbids under file://.
pygments_style, pygments_dark_style = "a11y-light", "a11y-dark"
