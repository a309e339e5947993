"""The key-value cache: sequences that share their common starts and outlive their calls."""

import ctypes
import itertools
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from ajar.engines.llama import library
from ajar.engines.llama.chat import Lines, Step, token_count
from ajar.engines.llama.cores import FreeCores
from ajar.engines.llama.weights import Weights
from ajar.house.errors import AjarError

STRANDS = 64
RECURRENT_STRANDS = 16
"""Each has a state of its own, which can take 50 MB."""
CHECKPOINT_TOKENS = 32
"""A shorter start is read again, and not kept."""
BATCH_TOKENS = 96
"""As many as the kernel takes at once."""


class Full(Exception):
    """Only calls in progress are left in the cache, and there is no room for more."""


class Stopped(Exception):
    """The engine is closing."""


@dataclass(eq=False)
class Strand:
    """One llama.cpp sequence. Its `steps` are exactly what the cache holds for it."""

    id: int
    steps: list[Step] = field(default_factory=list)
    position: int = 0
    last_used: int = 0
    busy: bool = False
    is_line: bool = False
    row: int = -1
    """Where in the latest batch its logits are."""


class Cache:
    """Not thread-safe: it belongs to the model's worker."""

    def __init__(self, weights: Weights, cells: int, threads: int | None) -> None:
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = cells
        options.n_batch, options.n_ubatch = max(BATCH_TOKENS, 2 * STRANDS), BATCH_TOKENS
        self.rewinds = not weights.is_recurrent
        """Whether a strand can be cut back without reading anything again."""
        self.size = STRANDS if self.rewinds else RECURRENT_STRANDS
        self._twins = weights.has_window
        self.saves = self.rewinds and not self._twins
        self._free_cores = None if threads else FreeCores()
        options.n_seq_max = options.n_outputs_max = self.size * (1 + self._twins)
        options.swa_full = True
        options.n_threads = options.n_threads_batch = threads or 1
        options.kv_unified = True
        context = llama_cpp.llama_init_from_model(weights.model, options)
        if not context:
            raise AjarError(
                f"Could not make room to run {weights.file.name} ({library.last_error()}). "
                "Lower the model's context, or use a smaller model."
            )
        self.context = context
        memory = llama_cpp.llama_get_memory(context)
        assert memory is not None
        self._memory = memory
        self._vocabulary_size = weights.vocabulary_size
        self._batch = llama_cpp.llama_batch_init(BATCH_TOKENS, 0, 1)
        self._strands = [Strand(n) for n in range(self.size)]
        self._uses = itertools.count(1)
        self._decoded = 0
        self.stopping = threading.Event()

    def read(self, steps: list[Step]) -> tuple[Strand, int]:
        """A busy strand that holds `steps`, with logits, and how many tokens it got for free."""
        before = self._decoded
        if not self.rewinds:
            self._keep_shared_start(steps[:-1])
        strand = self._fork(steps[:-1])  # the last token is decoded again, for its logits
        try:
            rest = steps[len(strand.steps) :]
            for is_token, run in itertools.groupby(rest, lambda step: isinstance(step, int)):
                if is_token:
                    self.feed([(strand, _tokens(run))])
                else:
                    self._add_lines(strand, next(s for s in run if not isinstance(s, int)))
        except BaseException:
            self.release(strand)
            raise
        return strand, token_count(steps) - (self._decoded - before)

    def held(self, steps: list[Step]) -> int:
        """How many of the first `steps` need no reading."""
        return self._longest_start(steps)[1]

    def save(self, file: Path, strand: Strand) -> bool:
        tokens = (llama_cpp.llama_token * len(strand.steps))(*_tokens(strand.steps))
        save = llama_cpp.llama_state_seq_save_file
        return bool(save(self.context, bytes(file), strand.id, tokens, len(tokens)))

    def load(self, file: Path) -> None:
        """Does nothing if there is no room, or if the file is damaged."""
        strand, count = self._fork([]), ctypes.c_size_t()
        tokens = (llama_cpp.llama_token * llama_cpp.llama_n_ctx(self.context))()
        if llama_cpp.llama_state_seq_load_file(
            self.context, bytes(file), strand.id, tokens, len(tokens), ctypes.byref(count)
        ):
            strand.steps, strand.position = tokens[: count.value], count.value
        self.rewind(strand, len(strand.steps))
        self.release(strand)

    def feed(self, work: Sequence[tuple[Strand, Sequence[int]]], *, every: bool = False) -> None:
        """Decodes more tokens for several strands. The last of each gets logits, or `every` one."""
        queue = [
            (strand, token, every or (n + 1 == len(tokens) and not strand.is_line))
            for strand, tokens in work
            for n, token in enumerate(tokens)
        ]
        for start in range(0, len(queue), BATCH_TOKENS):
            if self.stopping.is_set():
                raise Stopped
            self._decode(queue[start : start + BATCH_TOKENS])

    def logits(self, strand: Strand, back: int = 0) -> NDArray[np.float32]:
        """After its last token, or `back` tokens earlier. Good until the next decode."""
        pointer = llama_cpp.llama_get_logits_ith(self.context, strand.row - back)
        return np.ctypeslib.as_array(pointer, (self._vocabulary_size,))

    def rewind(self, strand: Strand, length: int) -> None:
        kept = strand.steps[:length]
        if self.rewinds or length in (0, len(strand.steps)):
            strand.steps, strand.position = kept, _position(kept)
            for sequence in (strand.id, strand.id + self.size)[: 1 + self._twins]:
                llama_cpp.llama_memory_seq_rm(self._memory, sequence, strand.position, -1)
        else:
            self.rewind(strand, 0)
            self._copy(*self._longest_start(kept), strand)
            self.feed([(strand, _tokens(kept[len(strand.steps) :]))])

    def checkpoint(self, strand: Strand) -> None:
        """Makes it cheap to rewind to where the strand stands now."""
        if not self.rewinds:
            self.release(self._fork(strand.steps))

    def release(self, strand: Strand) -> None:
        """What it holds stays for later prompts, until the room is needed."""
        strand.busy, strand.last_used = False, next(self._uses)

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self._strands = [Strand(n) for n in range(self.size)]

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        llama_cpp.llama_free(self.context)

    def _fork(self, steps: list[Step], *, is_line: bool = False) -> Strand:
        """A busy strand that holds as much of the start of `steps` as any strand does."""
        source, shared = self._longest_start(steps)
        free = self.rewinds and not source.busy and source.is_line == is_line
        # A strand that is mostly this prompt is taken over, and not left behind to go stale.
        mostly = len(source.steps) if is_line else 0.7 * len(source.steps)
        if free and shared >= mostly:
            strand = source
            self.rewind(strand, shared)
        else:
            idle = [s for s in self._strands if not s.busy and s is not source]
            if not idle:
                raise Full
            strand = min(idle, key=lambda s: (bool(s.steps), s.last_used))
            self.rewind(strand, 0)
            self._copy(source, shared, strand)
        strand.busy, strand.is_line = True, is_line
        return strand

    def _longest_start(self, steps: list[Step]) -> tuple[Strand, int]:
        """A recurrent state is of use only whole."""
        lengths = {strand: common(strand.steps, steps) for strand in self._strands}
        if not self.rewinds:
            lengths = {strand: n if n == len(strand.steps) else 0 for strand, n in lengths.items()}
        source = max(lengths, key=lambda strand: (lengths[strand], not strand.busy))
        return source, lengths[source]

    def _copy(self, source: Strand, length: int, empty: Strand) -> None:
        if length:
            empty.steps = source.steps[:length]
            empty.position = _position(empty.steps)
            llama_cpp.llama_memory_seq_cp(self._memory, source.id, empty.id, 0, empty.position)
            self._hold(empty)
            if not self.rewinds:
                source.last_used = next(self._uses)

    def _keep_shared_start(self, steps: list[Step]) -> None:
        """What two prompts begin with is likely to begin a third, so its state is kept."""
        shared = max(common(strand.steps, steps) for strand in self._strands)
        if shared - self._longest_start(steps)[1] >= CHECKPOINT_TOKENS:
            strand = self._fork(steps[:shared])
            try:
                self.feed([(strand, _tokens(steps[len(strand.steps) : shared]))])
            finally:
                self.release(strand)

    def _hold(self, strand: Strand) -> None:
        """llama.cpp overwrites tokens that have left a sliding window, unless two sequences hold
        them. A later prompt that shares only their start still needs them."""
        if self._twins:
            llama_cpp.llama_memory_seq_cp(self._memory, strand.id, strand.id + self.size, -1, -1)

    def _add_lines(self, strand: Strand, lines: Lines) -> None:
        """Reads each line in a strand of its own, then joins them all into `strand`."""
        work: list[tuple[Strand, Sequence[int]]] = []
        try:
            for line in lines:
                whole = [*strand.steps, *line]
                kept = next((s for s in self._strands if s.steps == whole and not s.busy), None)
                branch = kept or self._fork(strand.steps, is_line=True)
                branch.busy = True
                work.append((branch, () if kept else line))
            self.feed(work)
            for branch, _ in work:
                llama_cpp.llama_memory_seq_cp(
                    self._memory, branch.id, strand.id, strand.position, -1
                )
        finally:
            for branch, _ in work:
                self.release(branch)
        strand.steps.append(lines)
        strand.position = _position(strand.steps)
        self._hold(strand)

    def _decode(self, entries: Sequence[tuple[Strand, int, bool]]) -> None:
        if self._free_cores:
            threads = self._free_cores.count()
            llama_cpp.llama_set_n_threads(self.context, threads, threads)
        batch = self._batch
        batch.n_tokens = len(entries)
        positions = {strand: itertools.count(strand.position) for strand, _, _ in entries}
        for row, (strand, token, wanted) in enumerate(entries):
            batch.token[row], batch.pos[row] = token, next(positions[strand])
            batch.n_seq_id[row], batch.seq_id[row][0], batch.logits[row] = 1, strand.id, wanted
        while (status := llama_cpp.llama_decode(self.context, batch)) == 1:
            self._evict()
        if status:
            raise RuntimeError(f"llama.cpp could not decode ({library.last_error()})")
        for row, (strand, token, _) in enumerate(entries):
            strand.steps.append(token)
            strand.position += 1
            strand.row = row
        for strand in positions:
            self._hold(strand)
        self._decoded += len(entries)

    def _evict(self) -> None:
        idle = [strand for strand in self._strands if strand.steps and not strand.busy]
        if not idle:
            raise Full
        self.rewind(min(idle, key=lambda strand: strand.last_used), 0)


def _tokens(steps: Iterable[Step]) -> list[int]:
    return [step for step in steps if isinstance(step, int)]


def _position(steps: list[Step]) -> int:
    return sum(1 if isinstance(step, int) else max(map(len, step)) for step in steps)


def common(a: list[Step], b: list[Step]) -> int:
    return next(
        (n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )
