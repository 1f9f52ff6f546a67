"""Starting on ZeroGPU hardware, where the models still run on the CPU."""

import os


def announce() -> None:
    """Call before the page is launched. A ZeroGPU Space reports that it has started only if it has a GPU function."""
    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces  # every Gradio Space has it installed
        import torch

        spaces.GPU(_unused)
        # `spaces` makes this say True, yet only GPU functions may use CUDA, so a model placed there would fail.
        torch.cuda.is_available = lambda: False


def _unused() -> None:
    """Never called, so no visitor spends any GPU quota."""
