"""The command ``netid``: parse, call, print.

Modules here import numerical libraries inside their commands only, so that ``--help`` is quick.
"""

from netid.cli import checks, graph, node
from netid.cli.program import main, program

program.add_command(graph.infer)
program.add_command(graph.inspect)
program.add_command(node.node)
program.add_command(graph.export)
program.add_command(checks.placebo)
program.add_command(checks.compare)

__all__ = ["main", "program"]
