"""An answer in plain words, and its layout on one screen. The report opens with the same record."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import NamedTuple

from warpfold.phrases import counted, listing, printable

ROWS, COLUMNS = 20, 80
LUCKY = "partly by luck"
# Warnings and notes that describe the method, and ask nothing of the reader. They are known by
# their words, which is all that stored results keep. Any other sentence is shown.
_ROUTINE = re.compile(
    r"^(Test set: )?(Cut|Tried|Rows were sorted|Settings that|Neighbouring cases|For .*undefined:)"
    r"|Left out \d events? whose|The label changes within \S+ window|No window spans"
    r"|^\S+ chose |^For .* no intervals?:|^The gap kept|, each is left out once\.$|^Leaving a case"
    r"|^After \d+ of \d+ splits"
    r"|with a gap\.$|Rarer classes weigh|were standardised by|^Some folds test|were used too\.$"
    r"|^The columns 'prediction', 'score_|resampled to the median|^Left out 1 column: 'unnamed 1'"
)


class Standing(NamedTuple):
    """A model's figure and how it stands. `marks` are its bar's start, dot and end in a report."""

    model: str
    figure: str
    words: str
    marks: Sequence[float] = ()
    extent: str = ""


@dataclass(frozen=True)
class Answer:
    """The `headline`, its `risks` and what was `asked` for by an option are never left out.

    Each other part has its weightiest sentence first.
    """

    headline: str
    risks: Sequence[str] = ()
    standings: Sequence[Standing] = ()
    asked: Sequence[str] = ()
    facts: Sequence[str] = ()
    cautions: Sequence[str] = ()
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self, rows: int = ROWS, rest: str = "the result's warnings and notes") -> list[str]:
        """The fullest layout within so many rows. `rest` says where to find what is left out."""
        return next(
            (lines for lines in self._layouts(rest) if height(lines) <= rows),
            wrapped([self.headline, *self.risks, *self._remarks(0, rest)]),
        )

    def _layouts(self, rest: str) -> Iterator[list[str]]:
        """The table shrinks first, then blank lines go, and then the slightest remarks."""
        opening, count = wrapped([self.headline, *self.risks]), len(self._ranked_remarks())
        remarks = wrapped(self._remarks(count, rest))
        for models in (self._table(), self._rivals()):
            yield [line for part in (opening, models, remarks) if part for line in (*part, "")][:-1]
        for kept in range(count, -1, -1):
            yield [*opening, *self._rivals(), *wrapped(self._remarks(kept, rest))]

    def _table(self) -> list[str]:
        rows = [(printable(s.model), s.figure, s.words) for s in self.standings]
        names, figures = (max((len(row[i]) for row in rows), default=0) for i in (0, 1))
        lines = [f"{name:{names}}  {figure:>{figures}}  {words}" for name, figure, words in rows]
        return wrapped(lines) if len(rows) > 1 else []

    def _rivals(self) -> list[str]:
        by_words = groupby(sorted(self.standings[1:], key=lambda s: s.words), lambda s: s.words)
        # Without the leader's own score, a rival's could seem to be the higher.
        lucky = [s for s in self.standings[:1] if LUCKY in s.words]
        return wrapped(f"In this test it scored {s.figure}, {LUCKY}." for s in lucky) + wrapped(
            f"{words.capitalize() or 'Others'}: "
            f"{listing((f'{s.model} ({s.figure})' for s in models), 3, quoted=False)}."
            for words, models in reversed([(words, list(models)) for words, models in by_words])
        )

    def _ranked_remarks(self) -> list[str]:
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        return [*cautions, *self.facts, *(f"Note: {note}" for note in self.notes)]

    def _remarks(self, kept: int, rest: str) -> list[str]:
        """The `kept` weightiest, facts first, and a count of the cautions and notes left out."""
        shown, n_cautions = self._ranked_remarks()[:kept], len(self.cautions)
        facts = shown[n_cautions : n_cautions + len(self.facts)]
        others = [line for line in shown if line not in facts]
        hidden = {"caution": n_cautions - kept, "note": n_cautions + len(self.notes) - len(others)}
        hidden["note"] = min(hidden["note"], len(self.notes))
        counts = [counted(n, f"more {noun}") for noun, n in hidden.items() if n > 0]
        pointer = [f"See {rest} for {' and '.join(counts)}."] if counts else []
        return [*self.asked, *facts, *others, *pointer]


def worth_reading(sentences: Iterable[str]) -> list[str]:
    """Those warnings or notes that might change what a user does."""
    return [sentence for sentence in dict.fromkeys(sentences) if not _ROUTINE.search(sentence)]


def height(lines: Iterable[str]) -> int:
    """The rows that lines take in a terminal, which wraps a long path or command itself."""
    return sum(ceil(len(line) / COLUMNS) or 1 for line in lines)


def wrapped(sentences: Iterable[str]) -> list[str]:
    """Rows for a terminal. Words stay whole, so that a name can be copied."""
    wrapper = textwrap.TextWrapper(COLUMNS, break_long_words=False, break_on_hyphens=False)
    return [row for sentence in sentences for row in wrapper.wrap(printable(sentence))]
