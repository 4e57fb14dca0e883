# The runner holds no tests, and imports cosmic-ray, which only `make mutate` installs.
collect_ignore_glob = ["*.py"]
