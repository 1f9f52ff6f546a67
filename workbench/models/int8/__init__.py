"""The fast path: the backbones as int8 graphs on ONNX Runtime.

The graphs are written straight from the weight files. That takes about a second each and needs no transformers, whose
import alone takes longer than the rest of a start.
"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads it on import, and would report to Microsoft
