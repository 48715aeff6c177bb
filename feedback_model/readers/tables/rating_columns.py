"""Which columns of a table rate which reply, who rated, and the rows that several raters have for one reply."""

import json
import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, TypeAlias

from feedback_model.readers.errors import Choice
from feedback_model.readers.options import split_columns
from feedback_model.readers.ratings import rater_name, raw_ratings
from feedback_model.readers.reading import RawRatings, Reading, counted
from feedback_model.readers.tables.columns import candidates, chosen, named
from feedback_model.readers.values import as_text, is_blank, listing, names, plain, shown
from feedback_model.tables import EACH_RATING

Numbered: TypeAlias = tuple[int, list[Any]]

RATERS = names("annotator id, annotator, rater id, rater, coder id, coder")


class RatingColumns:
    """The ratings of a table with a reply column for each of `systems`. The columns in `own` are no metadata."""

    def __init__(self, header: list[str], reading: Reading, systems: Sequence[str] = ("",)) -> None:
        self._header = header
        self._by_reply = _by_reply(header, reading, len(systems))
        columns = [name for group in self._by_reply for name in group]
        self._by_reply = _matched_by_name(self._by_reply, systems, reading)
        self._raters = _raters(header, reading, len(columns))
        self._rater_of = dict(zip(columns, self._raters * len(columns), strict=False))
        self.own = {f"feedback {index}" if len(columns) > 1 else "feedback": n for index, n in enumerate(columns, 1)}
        self._listed = EACH_RATING in header and columns == ["feedback"]
        if self._listed:
            self.own[EACH_RATING] = EACH_RATING
        self._positions = {name: header.index(name) for name in (*self.own.values(), *self._raters)}

    @property
    def has_raters(self) -> bool:
        return bool(self._raters)

    def of(self, copies: Sequence[Numbered], reply: int = 0) -> RawRatings:
        """A reply's ratings in the rows that stand for it."""
        columns = self._by_reply[reply]
        ratings: list[tuple[Any, str]] = []
        for _, cells in copies:
            for name in columns:
                value = cells[self._positions[name]]
                if value is not None and value != "":
                    listed = self._listed and _listed(cells[self._positions[EACH_RATING]], value)
                    ratings += listed or raw_ratings(value, self._rater(cells, name, columns))
        return ratings

    def _rater(self, cells: list[Any], name: str, columns: list[str]) -> str:
        if name in self._rater_of:
            return rater_name(cells[self._positions[self._rater_of[name]]])
        return name if len(columns) > 1 else ""

    def repeats(
        self, rows: list[Numbered], said: Callable[[list[Any]], Hashable], order: str | None = None
    ) -> list[list[Numbered]]:
        """A conversation's rows, with those together that differ only in who rated. `said` tells messages apart."""
        if not self.own and not self._raters:
            return [[row] for row in rows]
        by_rater: dict[tuple[str, ...], list[Numbered]] = {}
        for row in rows if self._raters else ():
            by_rater.setdefault(self._who(row), []).append(row)
        if len(by_rater) > 1 and len({tuple(said(cells) for _, cells in own) for own in by_rater.values()}) == 1:
            return [list(copies) for copies in zip(*by_rater.values(), strict=True)]
        if order:
            return self._by_order(rows, said, self._header.index(order))
        groups: list[list[Numbered]] = []
        for row in rows:
            if groups and self._may_repeat(row) and self._follows(row, groups[-1][-1], said):
                groups[-1].append(row)
            else:
                groups.append([row])
        return groups

    def _who(self, row: Numbered) -> tuple[str, ...]:
        return tuple(rater_name(row[1][self._positions[name]]) for name in self._raters)

    def _may_repeat(self, row: Numbered) -> bool:
        return any(row[1][position] not in (None, "") for position in self._positions.values())

    def _follows(self, row: Numbered, before: Numbered, said: Callable[[list[Any]], Hashable]) -> bool:
        if said(row[1]) != said(before[1]) or not self._may_repeat(before):
            return False
        return not self._raters or self._who(row) != self._who(before)

    def _by_order(self, rows: list[Numbered], said: Callable[[list[Any]], Hashable], at: int) -> list[list[Numbered]]:
        groups: dict[Hashable, list[Numbered]] = {}
        for row in rows:
            may_repeat = not is_blank(row[1][at]) and (self._raters or self._may_repeat(row))
            groups.setdefault((as_text(row[1][at]), said(row[1])) if may_repeat else row[0], []).append(row)
        return list(groups.values())


def _by_reply(header: list[str], reading: Reading, replies: int) -> list[list[str]]:
    """For each reply column, the columns that rate it."""
    given = reading.options.columns.get("feedback", "")
    if not chosen("feedback", header, reading) or given in header:
        return [candidates("feedback", header, reading)[:1], *[[]] * (replies - 1)]
    parts = given.split(",") if replies > 1 else [given]
    if len(parts) not in (1, replies):
        problem = f"--column feedback names {counted(len(parts), 'column')} for {counted(replies, 'reply column')}"
        fix = "Name one for each, in order. Leave a gap for none (A,,C), and join several raters' (A1+A2,B1+B2)."
        raise reading.error(problem, "header", fix)
    groups = [_all_named(part, "feedback", header, reading) for part in parts]
    return groups + [[]] * (replies - len(groups))


def _matched_by_name(groups: list[list[str]], systems: Sequence[str], reading: Reading) -> list[list[str]]:
    """The user's order holds if they listed the reply columns too. Otherwise the names tell, where they can."""
    if len(groups) < 2 or not all(groups):
        return groups
    longest_first = sorted(systems, key=len, reverse=True)
    owners = [next((name for name in longest_first if plain(name) in plain(group[0])), None) for group in groups]
    if set(owners) == set(systems) and owners != list(systems):
        if "reply" not in reading.options.columns:
            return [groups[owners.index(system)] for system in systems]
        reading.note("lists of reply and rating columns whose names suggest another order, taken as given", "header")
    return groups


def _raters(header: list[str], reading: Reading, ratings: int) -> list[str]:
    """One column for all ratings, one for each, or none. The user's may also come from a sheet of metadata."""
    given = reading.options.rater
    if not given:
        return [name for name in header if plain(name) in RATERS][:1] if ratings < 2 else []
    if not any(named(name, header) for name in (given, *split_columns(given))):
        return []
    reading.mapped.add("rater")
    raters = _all_named(given, "rater", header, reading)
    if ratings and len(raters) not in (1, ratings):
        problem = f"--rater names {counted(len(raters), 'column')} for {counted(ratings, 'column')} of ratings"
        raise reading.error(problem, "header", "Name one for all, or one for each in the same order.")
    return raters


def _all_named(given: str, ours: str, header: list[str], reading: Reading) -> list[str]:
    wanted = [given] if given and named(given, header) else split_columns(given)
    for name in wanted:
        if not named(name, header):
            problem = f"there is no column {shown(name)} among {listing(header)}"
            fix = "Correct --rater." if ours == "rater" else f"Correct --column {ours}."
            raise reading.error(problem, "header", fix, Choice("columns", header, [ours], {}))
    return [named(name, header)[0] for name in wanted]


def _listed(cell: Any, feedback: Any) -> RawRatings:
    """The ratings that `convert` lists beside their mean, unless somebody has since changed the mean."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        ratings = [(each["value"], as_text(each["rater"])) for each in json.loads(as_text(cell))]
        if math.isclose(fmean(value for value, _ in ratings), float(feedback)):
            return ratings
    return ()
