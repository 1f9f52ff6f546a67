"""torch uses bfloat16 on CPUs that have instructions for it, and fp32 on the rest."""

import torch

HAS_FAST_BFLOAT16 = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
FASTEST = torch.bfloat16 if HAS_FAST_BFLOAT16 else torch.float32
