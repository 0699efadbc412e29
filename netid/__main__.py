"""``python -m netid``."""

from netid.cli import main

if __name__ == "__main__":
    main()
