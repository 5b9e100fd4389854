"""The sentence encoder that the small model of meanings learns from. It is not shipped."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from crawlsift.analysis.problems.lexicon.words import fold
from crawlsift.analysis.problems.meaning.pieces import LONGEST_PIECE

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_PIECES = 120_000
_MOST_TOKENS = 48
_BATCH = 256
_CACHE = Path("build/teacher")


@cache
def _load():
    model = AutoModel.from_pretrained(NAME).eval().to(torch.bfloat16)
    return AutoTokenizer.from_pretrained(NAME), model


def pieces_with_vectors() -> tuple[list[str], np.ndarray]:
    """Return the commonest pieces of words, without case and accents, and what each means alone."""
    tokenizer = _load()[0]
    vocabulary = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    tokens: dict[str, int] = {}
    for token, (piece, _) in enumerate(vocabulary):
        folded = fold(piece.replace("▁", " "))
        # The vocabulary has the commonest first. Rare characters are words in some scripts.
        is_wanted = len(tokens) < _PIECES or len(folded) == 1
        if is_wanted and 0 < len(folded) <= LONGEST_PIECE and token not in range(4):
            tokens.setdefault(folded, token)
    ends = tokenizer.cls_token_id, tokenizer.sep_token_id
    return list(tokens), _encode([[ends[0], token, ends[1]] for token in tokens.values()])


def sentence_vectors(sentences: Sequence[str]) -> np.ndarray:
    tokenized = _load()[0](list(sentences), truncation=True, max_length=_MOST_TOKENS)
    return _encode(tokenized["input_ids"])


def _encode(rows: list[list[int]]) -> np.ndarray:
    """This takes minutes, so results are kept."""
    path = _CACHE / f"{hashlib.sha256(repr((NAME, rows)).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        model, lengths = _load()[1], np.array(list(map(len, rows)))
        vectors = np.zeros((len(rows), model.config.hidden_size), dtype=np.float16)
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) // _BATCH + 1):
                with torch.inference_mode():
                    states = model(torch.tensor([rows[row] for row in batch])).last_hidden_state
                vectors[batch] = states.float().mean(dim=1).numpy()
        _CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors)
    return np.load(path).astype(np.float32)
