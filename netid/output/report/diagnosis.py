"""The report of a diagnosis."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netid.network.result import Origin
from netid.output.report import charts
from netid.output.report.packing import PAGE_BYTES, Thinning
from netid.output.report.page import plain, render
from netid.records import Record

if TYPE_CHECKING:
    from netid.analysis.diagnose import Diagnosis

_LEAST = 0.01  # thresholds; a lower score is drawn here, since the axis is logarithmic


def diagnosis_page(result: "Diagnosis") -> bytes:
    scores, library = result.scores, charts.library()
    record = Record(scores, (slice(0, len(scores)),))
    thin = Thinning(record, len(result.ranking), PAGE_BYTES - len(library))

    def moment(label: Any) -> dict[str, Any] | None:
        if pd.isna(label):
            return None
        (time,) = thin.times(np.flatnonzero(scores.index == label)[:1])
        return {"time": time, "text": str(label) if isinstance(label, pd.Timestamp) else f"{label:.10g}"}

    places = scores.columns.get_indexer(result.ranking["channel"])
    exponents = np.log10(np.maximum(scores.to_numpy()[:, places].T / result.threshold, _LEAST))
    channels = [
        plain({"score": row["score"], "status": row["status"], "label": str(row["channel"])})
        | {"onset": moment(row["onset"]), "path": list(map(str, row["path"])), "exponents": thin(curve)}
        for row, curve in zip(result.ranking.to_dict("records"), exponents, strict=True)
    ]
    episodes = [
        {"first": moment(row["first"]), "last": moment(row["last"]), "label": str(row["channel"])}
        for row in result.episodes.to_dict("records")
    ]
    axis = thin.axis()
    data = {"channels": channels, "episodes": episodes, "series": axis, "threshold": result.threshold}
    data["charts"] = {"time": charts.empty_chart(axis["dated"], logarithmic=True)}
    span = Origin.of(record).span
    return render("diagnosis", ("common", "charts"), data, library=library, result=result, span=span)
