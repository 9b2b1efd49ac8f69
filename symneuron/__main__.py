"""`python -m symneuron`, the same as the `symneuron` command."""

from symneuron.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
