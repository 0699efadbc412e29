"""Run the tutorials' commands, redraw their pictures, and renew the numbers in their quoted output.

python examples/tutorials.py
"""

import re
import shlex
from contextlib import chdir
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from click.testing import CliRunner
from PIL import Image

from netid.cli import program

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"```(sh|text)\n(.*?)```", re.DOTALL)
NUMBER = re.compile(r"\d+([.,]\d+)*(e-?\d+)?")
WIDTH, COLOURS = 900, 64  # of a picture, which keeps it near 20 kB


def run(command: str) -> list[str]:
    name, *arguments = shlex.split(command)
    result = CliRunner().invoke(program, arguments, catch_exceptions=False)
    if name != "netid" or result.exit_code:
        raise RuntimeError(f"`{command}` failed: {result.output}")
    return result.output.splitlines()


def follow(page: str, folder: Path) -> str:
    """Run a page's commands in ``folder``, and return the page with the numbers that they printed.

    Apart from its numbers, each quoted line must be one that the commands before it print.
    """
    printed: dict[str, str] = {}

    def renew(block: re.Match) -> str:
        lines = block[2].splitlines()
        if block[1] == "sh":
            printed.clear()
            printed.update({NUMBER.sub("0", line): line for command in lines for line in run(command)})
            return block[0]
        if stale := [line for line in lines if NUMBER.sub("0", line) not in printed]:
            raise RuntimeError("\n".join(["The page quotes", *stale, "but netid prints", *printed.values()]))
        return "\n".join(["```text", *(printed[NUMBER.sub("0", line)] for line in lines), "```"])

    copytree(ROOT / "datasets", folder / "datasets")
    with chdir(folder):
        return BLOCK.sub(renew, page)


def main() -> None:
    for page in sorted((ROOT / "docs/tutorials").glob("*.md")):
        with TemporaryDirectory() as folder:
            page.write_text(follow(page.read_text("utf-8"), Path(folder)), "utf-8")
            for path in Path(folder).glob("*.png"):
                picture = Image.open(path).convert("RGB")
                picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
                small = picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
                small.save(ROOT / "docs/figures" / path.name, optimize=True)


if __name__ == "__main__":
    main()
