"""Model files: a whole network without its data, as a NumPy archive that holds no pickle."""

import json
import os
from typing import Any, BinaryIO

import numpy as np

from netid import __version__
from netid.errors import InputError
from netid.network.result import Network
from netid.nodes.model import NodeModel
from netid.output import schema
from netid.output.files import PathLike

_FORMAT = "netid model"


def write_model(network: Network, file: BinaryIO) -> None:
    numbers = schema.Numbers()
    transforms = {id(each): each for node in network.nodes.values() for each in node.transforms}
    place = {key: index for index, key in enumerate(transforms)}
    header = {
        "format": _FORMAT,
        "version": schema.VERSION,
        "written_by": __version__,
        "network": schema.NETWORK.dump(network, numbers),
        "transforms": schema.many(schema.TRANSFORM).dump(transforms.values(), numbers),
        "nodes": [
            schema.NODE.dump(node, numbers) | {"transforms": [place[id(each)] for each in node.transforms]}
            for node in network.nodes.values()
        ],
    }
    np.savez(
        file,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        numbers=numbers.vector(),
        **{name: getattr(network, name) for name in schema.MATRICES},
    )


def read_model(path: PathLike) -> Network:
    name = os.fspath(path)
    try:
        file = open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Give the path of a .npz model file."
        ) from error
    try:
        with file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != _FORMAT:
                raise ValueError("another format")
            if header["version"] <= schema.VERSION:
                return _network(header, archive)
    except Exception as error:  # zipfile, zlib, numpy and json each have several errors for damaged bytes
        raise InputError(
            f"{name} is damaged, or is not a netid model file. Copy it again, or make one with "
            "`netid infer DATA -o model.npz`."
        ) from error
    raise InputError(
        f"{name} was written by a newer netid: it has format version {header['version']}, and netid "
        f"{__version__} reads up to version {schema.VERSION}. Upgrade netid."
    )


def _network(header: dict[str, Any], archive: Any) -> Network:
    vector = archive["numbers"]
    fields = schema.NETWORK.load(header["network"], vector)
    transforms = schema.many(schema.TRANSFORM).load(header["transforms"], vector)
    parts = schema.many(schema.NODE).load(header["nodes"], vector)
    shared = {
        "channels": tuple(part["name"] for part in parts),
        "clock": fields["clock"],
        "step": fields["step"],
    }
    nodes = {
        part["name"]: NodeModel(
            **part, **shared, transforms=tuple(transforms[i] for i in stored["transforms"])
        )
        for part, stored in zip(parts, header["nodes"], strict=True)
    }
    network = Network(nodes=nodes, **fields, **{name: archive[name] for name in schema.MATRICES})
    _check(network)
    return network


def _check(network: Network) -> None:
    """Raise if the parts of a network do not fit together."""
    for member, kind in schema.MATRICES.items():
        matrix = getattr(network, member)
        if matrix.shape != (len(network), len(network)) or matrix.dtype.kind != kind:
            raise ValueError(f"{member} has the wrong form")
    for name, node in network.nodes.items():
        by_source = (node.coef, node.weights, node.transforms, node.evidence)
        if (
            node.sources[0] != name
            or any(source not in network.nodes for source in node.sources)
            or any(part is not None and len(part) != len(node.sources) for part in by_source)
            or (node.std is not None and node.std.shape != node.coef.shape)
        ):
            raise ValueError(f"the parts of node {name!r} disagree")
    network.edges  # noqa: B018
