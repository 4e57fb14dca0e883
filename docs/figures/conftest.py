collect_ignore = ["draw.py"]  # It has no doctests, and finds `gallery` only when run as a script.
