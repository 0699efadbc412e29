import numpy as np
import pytest

from netid.network.knowledge import candidates
from netid.network.parallel.workers import Workers
from netid.network.study import Study
from netid.nodes.task import Task
from netid.preparation.prepare import prepare
from netid.records import as_record
from netid.terms.term import Horizon


@pytest.fixture
def study_of():
    """The first round of a raw study."""

    def searched(data, horizon=None):
        prepared = prepare(as_record(data), raw=True)
        task, targets = Task(prepared, True, *candidates(prepared.names)), np.arange(len(prepared.names))
        with Workers(1) as workers:
            study = Study(task, horizon or Horizon(4), targets, workers, False)
            study.search("Searching")
        return study

    return searched
