"""``netid video``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.outputs import check_outputs, write_outputs, writes
from netid.cli.terminal import progress, say


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--radius", default=1.5, show_default=True, help="How far a pixel's parents may lie.")
@click.option("--block", default=1, show_default=True, help="Average squares of this many pixels a side.")
@click.option("--lags", default=2, show_default=True, help="The longest delay, in frames.")
@click.option("--fdr", default=0.05, show_default=True, help="The share of false edges, if the model fits.")
@click.option("--jobs", type=int, help="The number of threads.  [default: one a core]")
@writes(
    "The flow as .png, .svg, .pdf or .csv; the next frame as .npy; the network as .graphml, .gexf or .npz.  "
    "[default: FILE's stem + -flow.png]"
)
def video(file: Path, outputs: Sequence[Path], **options: Any) -> None:
    """Find how the pixels of a video drive each other.

    FILE is a NumPy .npy array of shape (frames, rows, columns), with perhaps a last axis of colours.
    """
    from netid.analysis.video import video
    from netid.output.pixels import VIDEO_FORMATS, write_video

    outputs = outputs or [Path(f"{file.stem}-flow.png")]
    check_outputs(outputs, [file], VIDEO_FORMATS)
    with progress() as meter:
        result = video(file, progress=meter, **options)
    write_outputs(outputs, lambda path: write_video(result, path))
    say(result.summary())
