"""One loaded copy of a model, and its vocabulary. Safe to read from any thread."""

import ctypes
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import llama_cpp

from ajar.engines.gguf_names import parts_of
from ajar.engines.llama import library
from ajar.engines.reasoning import MARKER
from ajar.house.errors import AjarError

_SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


class Weights:
    def __init__(self, file: Path, gpu_layers: int) -> None:
        options = llama_cpp.llama_model_default_params()
        options.n_gpu_layers = gpu_layers
        # llama.cpp repacks weights for the CPU, so a mapped file would be a second copy.
        options.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
        options.check_tensors = True
        model = llama_cpp.llama_model_load_from_file(bytes(file), options)
        if not model:
            raise AjarError(
                f"{file} is not a usable GGUF model ({library.last_error()}). "
                "Replace it; if ajar fetched it, delete it and run again."
            )
        self.model = model
        self.file = file
        vocab = llama_cpp.llama_model_get_vocab(model)
        assert vocab is not None
        self.vocab = vocab
        self.vocabulary_size = llama_cpp.llama_vocab_n_tokens(vocab)
        self.trained_context = llama_cpp.llama_model_n_ctx_train(model)
        template = llama_cpp.llama_model_chat_template(model, None)
        self.chat_template = (template or b"").decode()
        if not template:
            self.close()
            raise AjarError(f"{file} has no chat template. Use an instruct or chat model.")
        self.is_recurrent = bool(
            llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(model)
        )
        """Some layers keep one state for all that they have read, which cannot be cut back."""
        self.has_window = llama_cpp.llama_model_n_swa(model) > 0
        digest = hashlib.sha256()
        for part in parts_of(file.name):
            with file.with_name(part).open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        self.digest = digest.hexdigest()
        # llama.cpp matches user-defined tokens, such as <think>, even in plain text.
        markers = [
            self.piece(token).decode(errors="ignore")
            for token in range(self.vocabulary_size)
            if llama_cpp.llama_vocab_get_attr(vocab, token) & _SPECIAL
        ]
        inside = [
            f"(?<={re.escape(marker[0])})(?={re.escape(marker[1:])})"
            for marker in markers
            if len(marker.strip()) > 1
        ]
        self._inside_marker = re.compile("|".join(inside) or "(?!)")
        self._spelt = cache(self._spell)  # the window asks for an unfinished speech again and again
        self.starting_with = cache(self._starting_with)

    def plain(self, text: str) -> list[int]:
        """Tokens that spell `text`, none of which is a control token."""
        pieces = self._inside_marker.split(text)
        return [token for piece in pieces for token in self._tokens(piece, special=False)]

    def marked(self, text: str) -> list[int]:
        """Tokens for a chat template's own text, in which markers are control tokens."""
        return self._tokens(text, special=True)

    def piece(self, token: int, *, special: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        size = llama_cpp.llama_token_to_piece(self.vocab, token, buffer, len(buffer), 0, special)
        return buffer.raw[:size]

    def said(self, tokens: Iterable[int]) -> str:
        """Of the control tokens, only those that set reasoning apart are spelt out."""
        return b"".join(map(self._spelt, tokens)).decode(errors="replace")

    def ends_answer(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self.vocab, token))

    def close(self) -> None:
        llama_cpp.llama_model_free(self.model)

    def _starting_with(self, sign: str) -> list[int]:
        start = sign.encode()
        return [x for x in range(self.vocabulary_size) if self.piece(x).lstrip().startswith(start)]

    def _spell(self, token: int) -> bytes:
        marked = self.piece(token, special=True)
        return marked if MARKER.fullmatch(marked.decode(errors="ignore")) else self.piece(token)

    def _tokens(self, text: str, *, special: bool) -> list[int]:
        data = text.encode()
        buffer = (llama_cpp.llama_token * (len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self.vocab, data, len(data), buffer, len(buffer), False, special
        )
        return list(buffer[:count])
