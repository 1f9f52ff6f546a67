"""A converted backbone, kept in the cache."""

import json
import os
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from tokenizers import Tokenizer

from workbench.models.checkpoint import Backbone, Checkpoint
from workbench.models.int8.beams import beam_search
from workbench.models.int8.vocabulary import COMMON_TOKENS, ShortVocabulary
from workbench.models.network import MOST_TOKENS, Beam
from workbench.models.threads import THREADS
from workbench.paths import cache_dir

VERSION = 2  # of the graphs: raise it when they change
KEPT_CONVERSIONS = 16
_LONG_TEXT = 512  # tokens
_T5_UNKNOWN = 2
# How well a backbone bears int8 varies, so these are the ones measured. Any other runs in transformers.
BACKBONES = {
    "sentence-transformers/all-MiniLM-L6-v2": "tokens",
    "cross-encoder/nli-deberta-v3-xsmall": "labels",
    "google/flan-t5-small": "text",
}


class Int8Network:
    def __init__(self, backbone: Backbone, tuning: Checkpoint | None) -> None:
        self.fingerprint = f"{(tuning or backbone).fingerprint}-int8-{VERSION}"
        folder = _converted(backbone, tuning, cache_dir() / "models" / self.fingerprint)
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.separator = "[SEP]"
        self.most_tokens = (
            self.config["max_position_embeddings"] if self.config["model_type"] == "bert" else MOST_TOKENS
        )
        # Texts are spread over the cores, but there is often just one to write, and writing is the slowest work.
        threads = min(THREADS, 2) if BACKBONES[backbone.name] == "text" else 1
        self._graphs = {file.stem: _session(file, threads) for file in folder.glob("*.onnx")}

    def read(self, ids: Sequence[int], types: Sequence[int]) -> np.ndarray:
        return self._encode(ids, types=np.array([types], np.int64))[0][0]

    def write(self, ids: Sequence[int], count: int, most_tokens: int) -> list[Beam]:
        rare_tokens = self._vocabulary.rare_tokens(ids)
        allowed = np.concatenate([np.arange(COMMON_TOKENS), rare_tokens])
        rare_words, *memory = self._encode(ids, rare_tokens=rare_tokens)
        inputs = {"rare_words": rare_words} | {f"memory{number}": part for number, part in enumerate(memory)}
        past_names = [f"past{number}" for number in range(len(memory))]
        inputs |= dict.fromkeys(past_names, memory[0][:, :, :0])

        def step(tokens: np.ndarray, ages: np.ndarray) -> np.ndarray:
            following, *past = self._run(
                "decoder", inputs | {"ids": allowed[tokens][None], "ages": ages}, ages.shape[1]
            )
            inputs.update(zip(past_names, past, strict=True))
            return following[0]

        start, end = self.config["decoder_start_token_id"], self.config["eos_token_id"]
        beams = beam_search(step, count, most_tokens, start=start, end=end, unknown=_T5_UNKNOWN)
        return [Beam(allowed[beam.ids].tolist(), beam.score) for beam in beams]

    def _encode(self, ids: Sequence[int], **inputs: np.ndarray) -> list[np.ndarray]:
        return self._run("encoder", inputs | {"ids": np.array([ids], np.int64)}, len(ids))

    def _run(self, graph: str, inputs: dict[str, np.ndarray], tokens: int) -> list[np.ndarray]:
        options = onnxruntime.RunOptions()
        if tokens > _LONG_TEXT:  # or else the session would keep that much memory for good
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        return self._graphs[graph].run(None, inputs, options)

    @cached_property
    def _vocabulary(self) -> ShortVocabulary:
        return ShortVocabulary(self.tokenizer)


def _session(file: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # a core is free again once a run ends
    options.enable_mem_pattern = False  # it would keep a plan for every length of input
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _converted(backbone: Backbone, tuning: Checkpoint | None, folder: Path) -> Path:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            from workbench.models.int8.convert import convert

            # Only a whole conversion gets the folder's name, and the next attempt clears what a killed one left.
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            convert(backbone, tuning, partial)
            partial.rename(folder)
        os.utime(folder)
    conversions = [each for each in folder.parent.iterdir() if not each.suffix]
    for stale in sorted(conversions, key=lambda each: each.stat().st_mtime)[:-KEPT_CONVERSIONS]:
        shutil.rmtree(stale, ignore_errors=True)
    return folder
