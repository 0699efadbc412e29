"""What the study scripts share: their options, and how they print a table and save a figure."""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure


def options(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="a small run, to see that the script works")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="write the figures into this folder")
    return parser


def show(title, table: pd.DataFrame):
    """Print a table, with its index, as Markdown."""
    table = table.reset_index()
    cells = table.map(lambda value: f"{value:.4g}" if isinstance(value, float) else str(value))
    print(f"\n{title}\n")
    for row in [table.columns, ["---"] * table.shape[1], *cells.replace("nan", "").to_numpy()]:
        print("|", " | ".join(map(str, row)), "|")


def panels(rows, columns, **shared):
    figure = Figure(figsize=(3.6 * columns, 3.1 * rows), layout="constrained")
    axes = figure.subplots(rows, columns, **shared)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure, folder, name):
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(folder / f"{name}.png", dpi=90)
