"""A fit of standardised series, stated in the channels' own units."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from netid.nodes.curves import Nonlinear
from netid.nodes.fit import Fit
from netid.nodes.model import Equation, NodeModel
from netid.preparation.clock import Clock
from netid.preparation.fill import LONGEST_MEMORY
from netid.preparation.prepared import Prepared
from netid.preparation.transform import Transform


@dataclass(frozen=True, eq=False)
class Units:
    """How every channel was standardised for the search, and how the result states it."""

    names: tuple[Hashable, ...]
    searched: Sequence[Transform]
    final: Sequence[Transform]
    clock: Clock
    step: Any

    @classmethod
    def of(cls, prepared: Prepared, step: Any, undifferenced: Collection[int] = ()) -> "Units":
        """A channel whose links run through its level is not differenced in the result."""
        final = list(prepared.transforms)
        for channel in undifferenced:
            scale = final[channel].scale * float(prepared.levels[channel].std())
            center = prepared.level_centers[channel]
            final[channel] = replace(
                final[channel], differenced=False, center=center, scale=scale, memory=LONGEST_MEMORY
            )
        return cls(prepared.names, prepared.transforms, tuple(final), prepared.clock, step)

    def _in_units(self, part: Nonlinear, scale: float) -> Nonlinear:
        places = cast(tuple[int, ...], part.sources)
        names, scales = (
            tuple(self.names[each] for each in places),
            tuple(self.searched[each].scale for each in places),
        )
        drifts = tuple(
            self.searched[each].center
            if self.searched[each].differenced > self.final[each].differenced
            else None
            for each in places
        )
        coef, offset = part.coef * scale, part.offset * scale
        return replace(part, sources=names, scales=scales, coef=coef, offset=offset, drifts=drifts)

    def _through_drivers(self, fit: Fit) -> Equation:
        channels = fit.driver_sources.tolist()
        units = self.searched[fit.sources[0]].scale / np.array(
            [[self.searched[each].scale] for each in channels]
        )
        names, transforms = (
            tuple(self.names[each] for each in channels),
            tuple(self.final[each] for each in channels),
        )
        return Equation(names, fit.driver_coef * units, transforms)

    def model(self, fit: Fit, evidence: np.ndarray | None) -> NodeModel:
        """``evidence`` has the log-odds of every channel."""
        sources = fit.sources.tolist()
        searched, final = self.searched[sources[0]], self.final[sources[0]]
        units = searched.scale / np.array([[self.searched[source].scale] for source in sources])
        diagnostics = fit.diagnostics
        if searched.differenced and not final.differenced:
            share = (searched.scale / final.scale) ** 2
            diagnostics = replace(
                diagnostics,
                explained=1 - share * (1 - diagnostics.explained),
                explained_by_own_past=1 - share * (1 - diagnostics.explained_by_own_past),
            )
        return NodeModel(
            name=self.names[sources[0]],
            channels=self.names,
            sources=tuple(self.names[source] for source in sources),
            coef=fit.coef * units,
            std=None if fit.std is None else fit.std * units,
            intercept=float(fit.intercept * searched.scale),
            noise_variance=0.0 if final.set_aside else float(fit.noise_variance * searched.scale**2),
            weights=np.full(len(sources), np.nan),  # see netid.network.weights
            evidence=None if evidence is None else evidence[fit.sources],
            transforms=tuple(self.final[source] for source in sources),
            clock=self.clock,
            step=self.step,
            diagnostics=diagnostics,
            details=fit.details,
            curves=tuple(self._in_units(each, searched.scale) for each in fit.curves),
            spread=None if fit.spread is None else fit.spread * units,
            instant={
                self.names[source]: tie._replace(coef=tie.coef * unit, std=tie.std * unit)
                for source, unit in zip(sources, units[:, 0].tolist(), strict=True)
                if (tie := fit.instant.get(source))
            },
            drivers=self._through_drivers(fit) if len(fit.driver_sources) else None,
        )
