"""Holds every `when=` to its promise, on every cluster that any test diagnoses in this process."""

import functools
from collections.abc import Iterator

import pytest

from kubefathom.diagnosis.lineup import Lineup, loaded


@pytest.fixture(autouse=True)
def wrongly_skipped(monkeypatch):
    """Runs the rules that a diagnosis skips. Fails the test if one finds or asks for anything."""
    names, due = [], Lineup._due

    def overheard(name):
        @functools.wraps(loaded(name))
        def run(inquiry, *symptom):
            before = len(inquiry.needs), len(inquiry.notes)
            found = loaded(name)(inquiry, *symptom)
            if (list(found) if isinstance(found, Iterator) else found) or before != (
                len(inquiry.needs),
                len(inquiry.notes),
            ):
                names.append(name)
            return None if symptom else ()

        return run

    def all_of_them(lineup, entries):
        for entry in entries:
            yield next(due(lineup, [entry]), None) or overheard(entry.partition(" ")[0])

    monkeypatch.setattr(Lineup, "_due", all_of_them)
    yield names
    assert not names, "these rules had something to say without their occasion"
