"""A video's flow, next frame and network as files."""

from typing import TYPE_CHECKING

import numpy as np

from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.output.network import write_network
from netid.output.table import write_table

if TYPE_CHECKING:
    from netid.analysis.video import Video

VIDEO_FORMATS = (*FIGURE_FORMATS, ".csv", ".npy", ".graphml", ".gexf", ".npz")


def write_video(result: "Video", path: PathLike) -> None:
    """Write the flow (a figure or .csv), the next frame (.npy), or the network laid out as the picture."""
    path = check_output(path, result.sources, VIDEO_FORMATS)
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_table(result.pixels, path)
    elif suffix == ".npy":
        with atomic_write(path) as file:
            np.save(file, result.next_frame())
    elif suffix in FIGURE_FORMATS:
        from netid.output.figures import write_figure
        from netid.output.sheets import single_figure
        from netid.plot import video

        write_figure(single_figure("flow", result, video.FIGURE_SIZE), path)
    else:
        table = result.pixels
        places = table[["down", "right"]].assign(x=table["column"], y=-table["row"])
        write_network(result.network, path, nodes=places.reset_index())
