"""The result of ``joint``."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.names import labels
from netid.nodes.model import NodeModel
from netid.notebook import html_view
from netid.records import as_record
from netid.regression.kernels import Kernel
from netid.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Joint:
    """A predictor for each output. Its filters are dense: they are for prediction, and are no graph."""

    nodes: Mapping[Hashable, NodeModel]
    method: str
    kernel: Kernel
    lambdas: pd.Series
    """By source: the share of the prior variance that its filters have. At 0, no output uses it."""
    singular_values: np.ndarray
    """Of the block Hankel matrix of the filters, for outputs of white noise. A low order leaves few large."""
    penalty: float | None
    """The weight mu of the nuclear norm."""
    validation: pd.Series | None
    """By penalty tried: the held-out mean square error, in noise variances."""
    notes: tuple[str, ...]

    def __getitem__(self, name: Hashable) -> NodeModel:
        return self.nodes[name]

    @property
    def order(self) -> int:
        """An estimate of the states that the predictor needs: the singular values before their steepest fall.

        The noise of a coefficient is added to all, so that a fall among the small ones does not count.
        """
        noise = next(iter(self.nodes.values())).diagnostics.rows ** -0.5
        lifted = np.append(self.singular_values, 0) + noise
        return int(np.argmax(lifted[:-1] / lifted[1:]) + 1) if self.singular_values[0] > noise else 0

    @property
    def filters(self) -> pd.DataFrame:
        """A table with a row for each target and lag, and a column for each source."""
        tables = [node.filters for node in self.nodes.values()]
        return pd.concat(tables, keys=labels(list(self.nodes)), names=["target", "lag"])

    def predict(self, data: Any) -> pd.DataFrame:
        """Predict each row of the outputs from the rows before it.

        Returns
        -------
        pandas.DataFrame
            A column for each output. It is NaN where there are too few earlier rows.
        """
        record = as_record(data, all_fields=True)
        return pd.concat([node.predict(record) for node in self.nodes.values()], axis=1)

    def cod(self, data: Any) -> pd.Series:
        """Score ``predict`` on this data.

        Returns
        -------
        pandas.Series
            The coefficient of determination of each output.
        """
        record = as_record(data, all_fields=True)
        return pd.Series({name: node.cod(record) for name, node in self.nodes.items()}, name="cod")

    def summary(self) -> str:
        """Describe the fit in words.

        Returns
        -------
        str
            What was chosen, and how much of each output is predicted.
        """
        first = next(iter(self.nodes.values()))
        how = (
            "vector kernels"
            if self.penalty is None
            else f"the Hankel nuclear norm (penalty {self.penalty:.3g})"
        )
        lines = [
            f"{counted(len(self.nodes), 'output')} fitted together by {how}, on "
            f"{counted(first.diagnostics.rows, 'row')} with {counted(first.lags, 'lag')}.",
            f"The predictor needs about {counted(self.order, 'state')}.",
            *self.notes,
            "Share of the variance predicted, on the rows that were fitted:",
        ]
        return "\n".join(
            lines + [f"  {name}: {n.diagnostics.explained:.1%}" for name, n in self.nodes.items()]
        )

    def __repr__(self) -> str:
        return f"<Joint: {len(self.nodes)} outputs, method {self.method!r}, order {self.order}>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.filters, self.notes)
