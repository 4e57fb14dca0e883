"""`python -m twinlearn` is the `twinlearn` command."""

import sys

from twinlearn.cli import main

if __name__ == "__main__":
    sys.exit(main())
