"""all-MiniLM-L6-v2, which turns a sentence into a vector, so that sentences of like meaning lie close."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from herdline.domain.errors import UnavailableError
from herdline.features.measures import Floats
from herdline.runtime.settings import Settings

_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER, _NETWORK = "tokenizer.json", "onnx/model_quantized.onnx"
_SHA256 = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def folder_of(settings: Settings) -> Path:
    return (settings.assistant_dir or settings.data_dir / "assistant").expanduser()


def is_fetched(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _SHA256)


def fetch(folder: Path) -> None:
    """Download what is missing or damaged. A running gateway never sees half a file."""
    from huggingface_hub import hf_hub_download

    for name in _SHA256:
        if _is_whole(folder, name):
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            try:
                path = hf_hub_download(_REPOSITORY, name, revision=_REVISION, local_dir=scratch)
            except Exception as error:  # The client's errors share no base class.
                raise UnavailableError(f"{_REPOSITORY} could not be downloaded: {error}") from error
            if not _is_whole(Path(scratch), name):
                raise UnavailableError(f"the download of {name} has the wrong checksum; try again")
            Path(path).chmod(0o644)
            shutil.move(path, folder / name)


def _is_whole(folder: Path, name: str) -> bool:
    path = folder / name
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _SHA256[name]


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        if not all(_is_whole(folder, name) for name in _SHA256):
            raise UnavailableError("the sentence model is damaged; run `herdline assistant fetch` again")
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=128)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / _NETWORK, options, ["CPUExecutionProvider"])

    def knows(self, word: str) -> bool:
        """Whether it is among the model's 30,000 common words."""
        return len(self._tokens(word)) == 3

    def embed(self, sentences: Iterable[str]) -> Floats:
        """`[sentence, 384]`, each of length 1. One at a time, since quantization makes a batch's rows interact."""
        vectors = []
        for sentence in sentences:
            ids = np.array([self._tokens(sentence)], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors.append(self._session.run(None, inputs)[0][0].mean(axis=0))
        return np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _tokens(self, text: str) -> list[int]:
        """With a start and an end mark."""
        return list(self._tokenizer.encode(text).ids)
