"""Model files: a whole network without its data, as a NumPy archive that holds no pickle."""

import json
import os
from collections import defaultdict
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from netid import __version__
from netid.analysis.common.levels import level_nodes, medians
from netid.analysis.common.weak import weak_links
from netid.analysis.diagnose.views import learn_usual
from netid.errors import InputError
from netid.network.packing import Packer, UnknownName, Unpacker
from netid.network.result import Network, Origin
from netid.network.weights import with_weights
from netid.nodes.model import NodeModel
from netid.output.files import PathLike
from netid.preparation.clock import Clock
from netid.preparation.transform import Transform
from netid.records import step_from_text, step_to_text

VERSION = 2
"""Raise it when a stored field changes its meaning or goes. A new field with a default needs no new one."""
_FORMAT = "netid model"
_MATRICES = {"log_odds": "f", "judged": "b", "shock_correlation": "f"}
"""The channel-by-channel arrays, each a member of the archive, and the kind of their values."""
_NOT_STORED = ("record",)
_DELAYED = "delayed"
"""The field of a network within a network. Its matrices have this before their names."""


def write_model(network: Network, file: BinaryIO) -> None:
    packer = Packer()
    header = {"format": _FORMAT, "version": VERSION, "written_by": __version__} | _header(network, packer)
    matrices = {name: getattr(network, name) for name in _MATRICES}
    if network.delayed is not None:
        header[_DELAYED] = _header(network.delayed, packer)
        matrices |= {f"{_DELAYED}_{name}": getattr(network.delayed, name) for name in _MATRICES}
    np.savez(file, **packer.members(header), **matrices)


def _header(network: Network, packer: Packer) -> dict[str, Any]:
    """What nodes share is stored once: channels, clock, step, and a list of transforms that they index."""
    network = replace(network, medians=medians(network))
    if network.record is not None:
        network = replace(network, origin=Origin.of(network.record))
    if network.record is not None and not (network.settings.volatility or network.settings.instant):
        network = replace(
            network,
            in_levels=level_nodes(network),
            weak_links=weak_links(network),
            usual=learn_usual(network, network.record),
        )
    transforms = {id(each): each for node in network.nodes.values() for each in node.transforms}
    place = {key: index for index, key in enumerate(transforms)}
    return {
        "network": packer.fields(network, without=("nodes", "step", _DELAYED, *_MATRICES, *_NOT_STORED))
        | {"step": step_to_text(network.step)},
        "transforms": [packer.fields(each) for each in transforms.values()],
        "nodes": [
            packer.fields(node, without=("channels", "clock", "step", "transforms", "parts", "predictor"))
            | {"transforms": [place[id(each)] for each in node.transforms]}
            for node in network.nodes.values()
        ],
    }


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
            if header["version"] <= VERSION:
                return _network(header, dict(archive))
            novelty = f"format version {header['version']}"
    except UnknownName as error:
        novelty = str(error)
    except Exception as error:  # zipfile, zlib, numpy and json each have several errors for damaged bytes
        raise InputError(
            f"{name} is damaged, or is not a netid model file. Copy it again, or make one with "
            "`netid infer DATA -o model.npz`."
        ) from error
    raise InputError(
        f"{name} was written by a newer netid: it has {novelty}, which netid {__version__} does not know. "
        "Upgrade netid."
    )


def _network(header: dict[str, Any], members: dict[str, np.ndarray]) -> Network:
    # Version 1 kept the arrays of every type in one vector.
    unpacker = Unpacker(defaultdict(lambda: members["numbers"]) if header["version"] == 1 else members)
    whole = header["network"]
    shared = {"clock": unpacker.fields(Clock, whole["clock"]), "step": step_from_text(whole["step"])}
    channels = tuple(unpacker.value(node["name"]) for node in header["nodes"])
    transforms = [unpacker.fields(Transform, each) for each in header["transforms"]]
    nodes = {
        name: unpacker.fields(
            NodeModel,
            node,
            channels=channels,
            transforms=tuple(transforms[i] for i in node["transforms"]),
            **shared,
        )
        for name, node in zip(channels, header["nodes"], strict=True)
    }
    network = unpacker.fields(
        Network, whole, nodes=nodes, **shared, **{name: members[name] for name in _MATRICES}
    )
    _check(network)
    if _DELAYED in header:
        inner = members | {name: members[f"{_DELAYED}_{name}"] for name in _MATRICES}
        network = replace(network, delayed=_network(header[_DELAYED] | {"version": header["version"]}, inner))
    if header["version"] == 1:  # its weights were not Geweke's measure, which follows from the rest
        network = replace(network, nodes=with_weights(nodes, network.shock_correlation, network.rows))
    return network


def _check(network: Network) -> None:
    """Raise if the parts of a network do not fit together."""
    for member, kind in _MATRICES.items():
        matrix = getattr(network, member)
        if matrix.shape != (len(network), len(network)) or matrix.dtype.kind != kind:
            raise ValueError(f"{member} has the wrong form")
    for pairs in (network.ruled_out, network.required):
        if pairs is not None and (pairs.shape != network.judged.shape or pairs.dtype != bool):
            raise ValueError("the user's pairs have the wrong form")
    for name, node in network.nodes.items():
        by_source = (node.coef, node.weights, node.transforms, node.evidence)
        if (
            node.sources[0] != name
            or node.coef.ndim != 2
            or any(source not in network.nodes for source in node.equation.sources)
            or any(part is not None and len(part) != len(node.sources) for part in by_source)
            or (node.std is not None and node.std.shape != node.coef.shape)
            or (node.spread is not None and node.spread.shape[1:] != node.coef.shape)
        ):
            raise ValueError(f"the parts of node {name!r} disagree")
    network.edges  # noqa: B018
