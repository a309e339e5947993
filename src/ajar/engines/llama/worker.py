"""The one thread that runs a loaded model. Whatever is speaking is decoded in one batch."""

import queue
import threading
import time
from collections import deque
from concurrent.futures import InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ajar.engines.llama import starts
from ajar.engines.llama.cache import BATCH_TOKENS, Cache, Full, Strand
from ajar.engines.llama.chat import Chat, token_count
from ajar.engines.llama.drafting import Draft, Pace, draft
from ajar.engines.llama.jobs import Job, Speech, Weighing, weigh
from ajar.engines.llama.lora import Lora
from ajar.engines.llama.sampling import Sampler
from ajar.engines.llama.weights import Weights
from ajar.house.errors import AjarError
from ajar.house.settings.models import ModelSettings


@dataclass
class _Speaker:
    speech: Speech
    strand: Strand
    sampler: Sampler

    def draft(self) -> Draft:
        """From its own prompt and words alone."""
        held = [step for step in self.strand.steps if isinstance(step, int)]
        return draft([*held, self.speech.tokens[-1]])


class Worker:
    def __init__(self, file: Path, model: ModelSettings) -> None:
        self.weights = Weights(file, model.gpu_layers)
        try:
            self.chat = Chat(self.weights)
            self.context = min(model.context, self.weights.trained_context)
            # Twice the context: one longest call, beside the prefixes kept for the next turn.
            self._cache = Cache(self.weights, 2 * self.context, model.threads)
        except BaseException:
            self.weights.close()
            raise
        self.lora = Lora(self.weights, self._cache)
        self._arrivals: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._waiting: deque[Job] = deque()
        self._speakers: list[_Speaker] = []
        self._crowded = False
        self._pace = Pace()
        self._thread = threading.Thread(target=self._run, name=file.name, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        self._arrivals.put(job)

    def close(self) -> None:
        """Blocks until the batch in hand is done and the memory is freed."""
        self._cache.stopping.set()
        self._arrivals.put(None)
        self._thread.join()

    def _run(self) -> None:
        while self._take_arrivals():
            try:
                for speaker in list(self._speakers):
                    if speaker.speech.adapter != self.lora.applied:
                        self._set_aside(speaker)
                        self._crowded = False
                if job := self._next_job():
                    self._admit(job)
                elif self._speakers:
                    self._step()
            except Exception as error:
                self._fail_all(error)
        self._fail_all(RuntimeError("the engine was closed"))
        self._cache.close()
        self.weights.close()

    def _take_arrivals(self) -> bool:
        while not (self._speakers or self._waiting) or not self._arrivals.empty():
            job = self._arrivals.get()
            if job is None:
                return False
            self._waiting.append(job)
        return True

    def _next_job(self) -> Job | None:
        """While a job that goes first is speaking, no other's prompt is read."""
        firsts = [job for job in self._waiting if job.first]
        others = () if any(speaker.speech.first for speaker in self._speakers) else self._waiting
        job = next(iter(firsts or others), None)
        if job is None or self._crowded or len(self._speakers) >= self._cache.size // 4:
            return None
        # An adapter applies to a whole batch.
        return None if self._speakers and job.adapter != self.lora.applied else job

    def _admit(self, job: Job) -> None:
        """Prompts are read one by one, so that each finds the start it shares cached."""
        try:
            if not job.done.cancelled():
                self.lora.apply(job.adapter)
                if not self._start(job):
                    return
        except AjarError as error:
            self._settle(job, error)
        except Full:
            if not self._speakers:
                raise
            self._crowded = True
            return
        self._waiting.remove(job)

    def _start(self, job: Job) -> bool:
        """A long prompt is read a slice at a time, so that a job which goes first can come in."""
        cache = self._cache
        steps = job.steps if isinstance(job, Weighing) else [*job.steps, *job.tokens]
        if job.adapter is None:
            job.read += starts.bring_in(cache, self.weights, job.start)
        end = cache.held(steps) + BATCH_TOKENS if cache.rewinds and not job.first else len(steps)
        strand, reused = cache.read(steps[:end])
        job.read += token_count(steps[:end]) - reused
        if end < len(steps):
            cache.release(strand)
        elif isinstance(job, Weighing):
            try:
                cache.checkpoint(strand)
                job.odds = weigh(cache, strand, job.spellings)
            finally:
                cache.release(strand)
            self._settle(job)
        else:
            self._speakers.append(
                _Speaker(job, strand, Sampler(self.weights, job.dice, job.tokens))
            )
            self._draw(self._speakers[-1], [])
        return end >= len(steps)

    def _set_aside(self, speaker: _Speaker) -> None:
        """It keeps what it has said, and goes on from there later."""
        self._dismiss(speaker)
        self._waiting.appendleft(speaker.speech)

    def _step(self) -> None:
        guesses = self._pace.guesses([speaker.draft() for speaker in self._speakers])
        if not self._cache.rewinds:  # a wrong guess could not be taken back
            guesses = [[] for _ in guesses]
        guessing = list(zip(self._speakers, guesses, strict=True))
        work = [(s.strand, [s.speech.tokens[-1], *guessed]) for s, guessed in guessing]
        began = time.perf_counter()
        try:
            self._cache.feed(work, every=True)
        except Full:
            if len(self._speakers) == 1:
                raise
            self._set_aside(self._speakers[-1])  # until another has ended
            self._crowded = True
            return
        self._pace.took(sum(len(tokens) for _, tokens in work), time.perf_counter() - began)
        for speaker, guessed in guessing:
            self._draw(speaker, guessed)

    def _draw(self, speaker: _Speaker, guessed: list[int]) -> None:
        """Draws a token, and one more for each that was guessed. The other guesses are dropped."""
        speech, strand, left = speaker.speech, speaker.strand, deque(guessed)
        while True:
            token = speaker.sampler.draw(self._cache, strand, back=len(left))
            ended = self.weights.ends_answer(token) or speech.done.cancelled()
            if not ended:
                speech.tokens.append(token)
                ended = speech.cut = len(speech.tokens) >= speech.room
            if ended or not left or left[0] != token:
                break
            left.popleft()
        if left:
            self._cache.rewind(strand, len(strand.steps) - len(left))
        if ended:
            self._dismiss(speaker)
            self._crowded = False
            self._settle(speech)

    def _dismiss(self, speaker: _Speaker) -> None:
        self._speakers.remove(speaker)
        self._cache.release(speaker.strand)
        speaker.sampler.close()

    def _fail_all(self, error: Exception) -> None:
        """After a failed decode the cache cannot be trusted."""
        for speaker in list(self._speakers):
            self._dismiss(speaker)
            self._settle(speaker.speech, error)
        while self._waiting:
            self._settle(self._waiting.popleft(), error)
        self._crowded = False
        self._cache.clear()

    def _settle(self, job: Job, error: Exception | None = None) -> None:
        with suppress(InvalidStateError):  # its caller was cancelled
            if error is None:
                job.done.set_result(self.lora.applied)
            else:
                job.done.set_exception(error)
