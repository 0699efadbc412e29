"""Systems with known graphs, and scores of an inferred graph against them.

Every generator takes a ``seed``, and gives the same record for the same seed. Most take the number of
``channels``, and that of rows as ``samples``. U(a, b) means a number drawn evenly between a and b. A
channel's *own pole* is the share of its last value that it keeps, and a link's *size* is its coefficient.
"""

from netid.simulate.armax import ArmaxCase, armax
from netid.simulate.breakdowns import BREAKDOWNS, Breakdown, breakdown
from netid.simulate.change import Switching, switching
from netid.simulate.fast import averaged, subsampled, within_sample
from netid.simulate.groups import leading_group
from netid.simulate.networks import delayed, hidden_drivers, hub, lorenz96, one_lag, smooth
from netid.simulate.nonlinear import curves, henon, products
from netid.simulate.nuisances import NUISANCES, nuisance
from netid.simulate.pitfalls import PITFALLS, pitfall
from netid.simulate.samples import building, market, plant
from netid.simulate.scenarios import SCENARIOS, scenario
from netid.simulate.scoring import Score, auroc, score
from netid.simulate.shared import shared_dynamics
from netid.simulate.simulation import Simulation
from netid.simulate.texture import drifting_texture
from netid.simulate.volatility import volatility

__all__ = [
    "BREAKDOWNS",
    "NUISANCES",
    "PITFALLS",
    "SCENARIOS",
    "ArmaxCase",
    "Breakdown",
    "Score",
    "Simulation",
    "Switching",
    "armax",
    "auroc",
    "averaged",
    "breakdown",
    "building",
    "curves",
    "delayed",
    "drifting_texture",
    "henon",
    "hidden_drivers",
    "hub",
    "leading_group",
    "lorenz96",
    "market",
    "nuisance",
    "one_lag",
    "pitfall",
    "plant",
    "products",
    "scenario",
    "score",
    "shared_dynamics",
    "smooth",
    "subsampled",
    "switching",
    "within_sample",
    "volatility",
]
