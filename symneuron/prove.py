"""`python -m symneuron.prove`, the same as `symneuron prove`."""

import sys

from symneuron.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["prove", *sys.argv[1:]]))
