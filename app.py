"""The entry point for Hugging Face Spaces. `workbench serve` runs the same page."""

from workbench.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve"]))
