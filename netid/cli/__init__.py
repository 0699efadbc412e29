"""The command ``netid``: parse, call, print.

Modules here import numerical libraries inside their commands only, so that ``--help`` is quick.
"""

from netid.cli import change, checks, graph, joint, node, outlook, shocks, video
from netid.cli.program import main, program

program.add_command(graph.infer)
program.add_command(graph.inspect)
program.add_command(node.node)
program.add_command(graph.export)
program.add_command(checks.placebo)
program.add_command(checks.compare)
program.add_command(outlook.forecast)
program.add_command(outlook.place)
program.add_command(shocks.responses)
program.add_command(shocks.spillovers)
program.add_command(shocks.spectra)
program.add_command(change.rolling)
program.add_command(video.video)
program.add_command(joint.joint)

__all__ = ["main", "program"]
