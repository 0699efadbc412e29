"""Finished batches on disk, so that a killed run resumes. SQLite makes each save whole or absent."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netid.errors import InputError
from netid.network.packing import pack, unpack
from netid.network.parallel.identity import code_identity
from netid.network.settings import Settings
from netid.records import Record

FILE = "netid-checkpoint.sqlite"
_TABLES = """
    CREATE TABLE IF NOT EXISTS job (fact TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS batches (stage INT, place INT, result BLOB, PRIMARY KEY (stage, place));
"""


def describe_job(
    record: Record, settings: Settings, known: tuple[np.ndarray, np.ndarray], stability: int
) -> dict[str, str]:
    """All that decides a result, each fact under the words that say that it differs."""
    frame, data = record.frame, hashlib.sha256()
    data.update(repr((list(frame.columns), record.runs, record.step, str(frame.index.dtype))).encode())
    data.update(pd.util.hash_pandas_object(frame.index).to_numpy().data)
    for column in frame.to_numpy().T:
        data.update(np.where(np.isnan(column), np.nan, column).data)
    options = {**asdict(settings), "stability": stability}
    return {
        "another version of netid": code_identity(),
        "other data": data.hexdigest(),
        **{f"another {name} option": str(value) for name, value in options.items()},
        "other inputs, forbid, require or allow options": hashlib.sha256(np.packbits(known).data).hexdigest(),
    }


class Checkpoint:
    """The saved batches of one job, by stage and place. Use it as a context manager."""

    def __init__(self, folder: str | os.PathLike[str], job: Mapping[str, str]) -> None:
        self.folder, self.job = Path(folder), job

    def __enter__(self) -> "Checkpoint":
        with self._explained():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.folder / FILE, timeout=30)
            try:
                self._claim()
            except BaseException:
                self._database.close()
                raise
        return self

    def __exit__(self, *error: object) -> None:
        self._database.close()

    def load(self, stage: int) -> dict[int, list[Any]]:
        """The batches of a stage that are there and sound. The others are simply run again."""
        parts = {}
        with self._explained():
            for place, packed in self._database.execute(
                "SELECT place, result FROM batches WHERE stage = ?", (stage,)
            ):
                with suppress(Exception):  # zipfile, numpy and json each have several errors for damage
                    parts[place] = unpack(packed)
        return parts

    def save(self, stage: int, place: int, results: list[Any]) -> None:
        with self._explained(), self._database:
            self._database.execute("REPLACE INTO batches VALUES (?, ?, ?)", (stage, place, pack(results)))

    def _claim(self) -> None:
        """Make the folder this job's, unless it holds work of another."""
        self._database.executescript(_TABLES)
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO job VALUES (?, ?)", self.job.items())
            stored = dict(self._database.execute("SELECT fact, value FROM job"))
            if differing := [fact for fact, value in self.job.items() if stored[fact] != value]:
                raise InputError(
                    f"The checkpoint in {self.folder} was made with {differing[0]}. "
                    f"Name another folder, or delete {self.folder / FILE} to start afresh."
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"Cannot use the checkpoint in {self.folder} ({error}). Name a writable folder with free "
                f"space; if {FILE} there is damaged, delete it."
            ) from error
