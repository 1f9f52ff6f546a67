"""Starting on ZeroGPU hardware, where the models still run on the CPU."""

import os


def announce() -> None:
    """Call before the page is launched. ZeroGPU stops a Space that has no `spaces.GPU` function by then."""
    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces  # every Gradio Space has it installed

        spaces.GPU(_unused)


def _unused() -> None:
    """Never called, so no visitor spends any GPU quota."""
