"""Turning what the readers yield into batches, on every core and in order."""

import signal
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from functools import cached_property
from pathlib import Path
from typing import Any

from lattice_graph.corpus.cache import TagCache
from lattice_graph.corpus.options import Reading
from lattice_graph.corpus.taggers import (
    HANTA,
    PLAIN,
    TaggerName,
    built_in_tagger,
    choose_tagger,
    load_tagger,
    plain_tagger,
)
from lattice_graph.corpus.taggers.own import adapt
from lattice_graph.corpus.tagging import in_passages, inflected_as, size_of, tag_parts, tag_passage
from lattice_graph.corpus.tokens import Batch, File, Job, Memo, Passage, Raw, Token
from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.progress import notice
from lattice_graph.runtime.interrupts import sheltering_children
from lattice_graph.runtime.parallel import cluster, in_order, thread_count, worker_count

_WORTH_A_POOL = 200_000
"""Fewer characters than this are tagged sooner than worker processes would start."""

Outcome = File | Batch


class Workers(ExitStack):
    """Threads for jobs and our fast taggers. A cache, and processes or a cluster, for the rest."""

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self._language, self._spacy_model = reading.language, reading.options.spacy_model
        self._given, self._induces = reading.options.tagger, reading.induces
        if self._given is not None and self._spacy_model:
            raise LatticeGraphError("Give either tagger or spacy_model, not both.")
        self._own = None if self._given is None else adapt(self._given, self._language)
        self._cache = TagCache()
        self._tagged = 0
        self.callback(self._cache.trim)

    @cached_property
    def tagger(self) -> TaggerName:
        if self._induces and not self._spacy_model and self._language.spaced:
            return plain_tagger(self._language)
        return choose_tagger(self._language, self._spacy_model)

    @property
    def gives_tags(self) -> bool:
        return bool(self._own) or self.tagger.library != PLAIN

    def language_of_raw_text(self) -> Language:
        """The language, with a record of what has tagged the text. It names no code to load."""
        settings = dict(self._language.tagger)
        absent = settings.pop("own", None)
        if self._own:
            settings["own"] = type(self._given).__name__
        elif self.tagger.library == "spacy":
            settings["spacy"] = Path(self.tagger.model).name
        elif absent:
            notice(
                f"The lattice's corpus was tagged by {absent}, and this text by "
                f"{self.tagger.library if self.gives_tags else 'no tagger'}. "
                "In Python, tagger= gives the same tags."
            )
        is_same = settings == self._language.tagger
        return self._language if is_same else self._language.with_data(tagger=settings)

    def batches(
        self, items: Iterable[File | Batch | Job | Raw | Token], tagger: TaggerName | None = None
    ) -> Generator[Outcome, None, None]:
        new: dict[int, str] = {}  # the outcomes to cache, by their place in the order

        def is_slow() -> bool:
            return bool(self._own) or (tagger or self.tagger).library not in (HANTA, PLAIN)

        def futures() -> Iterator[Future[Outcome]]:
            for place, item in enumerate(in_passages(items, is_slow)):
                if isinstance(item, Job):
                    yield self._threads.submit(item.run)
                elif not isinstance(item, Passage):
                    yield _finished(item)
                elif self._own and not tagger:  # it need not be safe to copy, or to share
                    yield _finished(tag_parts(item.parts, self._own))
                elif not is_slow():
                    yield self._threads.submit(copy_context().run, self._fast_tagger, item.parts)
                else:
                    name = tagger or self.tagger
                    key = self._cache.name(item, self._language, name)
                    if key and (batch := self._cache.load(key)):
                        yield _finished(batch)
                        continue
                    if key:
                        new[place] = key
                    yield self._tag(item, name)

        for place, outcome in enumerate(in_order(futures(), 2 * worker_count() + 2)):
            if place in new and isinstance(outcome, Batch):
                self._cache.store(new.pop(place), outcome)
            yield outcome

    def lemmas(self, words: Sequence[Token]) -> list[str]:
        """The lemmas of words that came with a tag alone. `universal` holds their class."""
        tagger = None if self._induces else built_in_tagger(self._language)
        try:
            tagger = tagger or self.tagger
        except LatticeGraphError:
            if self._spacy_model:
                raise
            tagger = plain_tagger(self._language)
        if tagger.library == PLAIN:
            source = (
                "simplemma's are used" if tagger.model else "each spelling is a word of its own"
            )
            notice(f"The text has no lemmas, so {source}.")
            lemma_of = load_tagger(tagger, self._language).lemma
            return [lemma_of(word.form) for word in words]
        settings = self._language.tagger
        irregular = {
            form: lemma for lemma, forms in settings.get("irregular", {}).items() for form in forms
        }
        inflected: Memo[str, list[str]] = Memo(lambda tag: inflected_as(tag, self._language))

        def known(word: Token) -> str | None:
            form = word.form.lower().replace("’", "'")
            classed = f"{form}/{word.universal.replace('AUX', 'VERB')}"
            lemma = irregular.get(classed) or irregular.get(form)
            is_plain = "inflected" in settings and not inflected[word.tag]
            return lemma or (word.form if is_plain else None)

        lemmas = {word: known(word) for word in words}
        unknown = sorted(word for word, lemma in lemmas.items() if lemma is None)
        if unknown and tagger.library == HANTA:
            forms, tags = [word.form for word in unknown], [inflected[word.tag] for word in unknown]
            found = load_tagger(tagger, self._language).lemmas_as(forms, tags)
            lemmas.update(zip(unknown, found, strict=True))
            unknown = []
        for batch in self.batches(unknown, tagger):
            assert isinstance(batch, Batch)
            for token in batch.entries:
                assert isinstance(token, Token)
                lemmas[token._replace(lemma="")] = token.lemma
        return [lemmas[word] or word.form for word in words]

    def _tag(self, passage: Passage, tagger: TaggerName) -> Future[Outcome]:
        self._tagged += sum(map(size_of, passage.parts))
        language = self._language.with_data()  # a copy, without all that it has compiled
        executor: Executor | None = cluster()
        if executor is None and thread_count() > 1 and self._tagged > _WORTH_A_POOL:
            executor = self._processes
        if executor is None:
            return _finished(tag_passage(passage, language, tagger))
        with sheltering_children():  # a process takes a while to reach its initialiser
            return executor.submit(tag_passage, passage, language, tagger)

    @cached_property
    def _fast_tagger(self) -> Callable[[Any], Outcome]:
        tagger = load_tagger(self.tagger, self._language)
        if self.tagger.library == PLAIN:
            from lattice_graph.corpus.taggers.plain import PlainRun

            return PlainRun(tagger)
        from lattice_graph.corpus.taggers.hanta import HantaRun

        return HantaRun(tagger)

    @cached_property
    def _threads(self) -> Executor:
        pool = ThreadPoolExecutor(thread_count())
        self.callback(pool.shutdown, cancel_futures=True)
        return pool

    @cached_property
    def _processes(self) -> Executor:
        # Unlike multiprocessing, loky does not rerun the user's script in its workers.
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(thread_count(), initializer=_ignore_interrupts)
        self.callback(pool.shutdown, kill_workers=True)
        return pool


def _finished(outcome: Outcome) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    future.set_result(outcome)
    return future


def _ignore_interrupts() -> None:
    """Ctrl-C reaches every process. The parent alone reports it, and ends the workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
