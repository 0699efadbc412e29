"""The command ``netid``: parse, call, print.

Modules here import numerical libraries inside their commands only, so that ``--help`` is quick.
"""

from netid.cli.prediction import (
    backtest,
    diagnose,
    forecast,
    place,
    responses,
    spectra,
    spillovers,
    step_response,
)
from netid.cli.program import main, program
from netid.cli.questions import contrast, granger, group_graph
from netid.cli.structure import compare, export, infer, inspect, joint, node, placebo, rolling, video

program.add_command(infer.infer)
program.add_command(inspect.inspect)
program.add_command(node.node)
program.add_command(export.export)
program.add_command(granger.granger)
program.add_command(group_graph.group_graph)
program.add_command(contrast.contrast)
program.add_command(placebo.placebo)
program.add_command(compare.compare)
program.add_command(forecast.forecast)
program.add_command(diagnose.diagnose)
program.add_command(backtest.backtest)
program.add_command(place.place)
program.add_command(responses.responses)
program.add_command(step_response.step_response)
program.add_command(spillovers.spillovers)
program.add_command(spectra.spectra)
program.add_command(rolling.rolling)
program.add_command(video.video)
program.add_command(joint.joint)

__all__ = ["main", "program"]
