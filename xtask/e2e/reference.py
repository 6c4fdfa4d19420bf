"""The usual model on onnxruntime, for vectors and timings to compare with.

`reference.py query` prints the seconds that loading the model and embedding one query take, and
`reference.py all` those for all lines of standard input. Neither counts Python's start or the tokeniser.
"""

import sys
import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

BATCH = 32
Batch = dict[str, NDArray[np.int64]]


def batches(texts: list[str]) -> list[Batch]:
    tokeniser = Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
    tokeniser.enable_padding()
    tokeniser.enable_truncation(256)
    made = []
    for start in range(0, len(texts), BATCH):
        encoded = tokeniser.encode_batch(texts[start : start + BATCH])
        ids = np.array([text.ids for text in encoded])
        mask = np.array([text.attention_mask for text in encoded])
        made.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})
    return made


def embed(texts: list[str]) -> tuple[NDArray[np.float32], float]:
    """The vectors, and the seconds that they took."""
    weights = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    inputs = batches(texts)
    started = time.perf_counter()
    session = onnxruntime.InferenceSession(weights)
    sums = [(session.run(None, batch)[0] * batch["attention_mask"][..., None]).sum(1) for batch in inputs]
    return np.concatenate(sums), time.perf_counter() - started


if __name__ == "__main__":
    # Texts of like length need less padding.
    lines = ["why is the cache slow"] if sys.argv[1] == "query" else sorted(sys.stdin.read().splitlines(), key=len)
    print(embed(lines)[1])
