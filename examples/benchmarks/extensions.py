"""Measure streams, known pairs, video and joint fits against their targets.

    python examples/benchmarks/extensions.py [PART ...] [--seeds N] [--quick] [--cpu]

The parts are nuisances, agreement, switch, stream, knowledge, video, joint and times. Timed fits use one
thread, except in `times`. With --cpu, times are processor time, which other work disturbs less.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from tables import header, row, verdict

import netid
from netid import simulate

MEMORY = 1000
FORGETTING = 1 - 1 / MEMORY


def cases(*all_of_them):
    return all_of_them[:1] if ARGS.quick else all_of_them


def seconds(work, repeats=1):
    def clock():
        return time.process_time() + sum(os.times()[2:4]) if ARGS.cpu else time.perf_counter()

    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))


def follow(frame, stride, forgetting=FORGETTING, lags=5, raw=True):
    online = netid.OnlineNetwork(forgetting, lags, raw=raw)
    for start in range(0, len(frame), stride):
        yield online.update(frame[start : start + stride]).network


def nuisances():
    title = "False edges; share of the links found. The mean of the readings after the first memory"
    header(title, "Record", "Stream", "Raw stream", "infer on the last 1,500 rows", "Met")
    size = {"channels": 10, "samples": 3 * MEMORY}
    records = {
        f"{kind}, {'linked' if linked else 'no links'}": partial(simulate.nuisance, kind, linked, **size)
        for kind in ("cycle", *(kind for kind in simulate.NUISANCES if kind != "cycle"))
        for linked in (False, True)
    } | {"step test": partial(simulate.scenario, "step_test", samples=size["samples"])}
    for name, make in cases(*records.items()):
        counts = np.zeros((3, 4))
        for seed in SEEDS:
            case = make(seed=seed)
            streams = [
                list(follow(case.frame, 100, lags=None, raw=raw))[MEMORY // 100 :] for raw in (False, True)
            ]
            batches = [netid.infer(case.frame[stop - 1500 : stop], jobs=1) for stop in (1500, 3000)]
            for count, networks in zip(counts, [*streams, batches], strict=True):
                scores = [simulate.score(network.graph, case.truth) for network in networks]
                count += np.sum([(1, each.false, each.found, case.truth.size()) for each in scores], axis=0)
        false, found = counts[:, 1] / counts[:, 0], counts[:, 2] / np.maximum(counts[:, 3], 1)
        cells = [
            f"{a:.2f}" + (f"; {b:.2f}" if counts[0, 3] else "") for a, b in zip(false, found, strict=True)
        ]
        allowed = 0.2 + 0.08 * counts[0, 3] / counts[0, 0]
        row(name, *cells, verdict(false[0] <= allowed and found[0] >= 0.9 * found[2]))


def agreement():
    title = "A raw stream without forgetting, against infer(raw=True) at 10 lags"
    header(title, "Network", "Edges", "Pairs that differ", "Largest difference of a filter", "Met")
    for system, channels, rows in cases(
        (simulate.one_lag, 10, 1000), (simulate.smooth, 20, 500), (simulate.one_lag, 50, 1000)
    ):
        edges = wrong = apart = 0
        for seed in SEEDS:
            frame = system(seed=seed, channels=channels, samples=rows).frame
            batch, (*_, online) = netid.infer(frame, lags=10, raw=True), follow(frame, 300, 1, 10)
            edges, wrong = edges + len(batch.edges), wrong + simulate.score(online.graph, batch.graph).wrong
            apart = max(apart, *((online[c].filters - batch[c].filters).abs().max(axis=None) for c in batch))
        name = f"{system.__name__}, {channels} x {rows:,}"
        row(name, edges, wrong, f"{apart:.1g}", verdict(wrong <= 0.01 * edges))


def switch():
    title = f"Memory lengths until a switch is followed, median (worst); forgetting {FORGETTING}"
    header(title, "Size of the link", "Raw", "On", "Off", "False edges before it", "Met")
    for size, raw in cases(*product((0.4, 0.2, 1.0, 3.0), (False, True))):
        delays, false = [], []
        for seed in SEEDS:
            case = simulate.switching(seed=seed, samples=6 * MEMORY, size=size)
            graphs = [network.graph for network in follow(case.frame, 50, lags=5 if raw else None, raw=raw)]
            now = case.switch // 50
            false += [simulate.score(graph, case.before).false_share for graph in graphs[MEMORY // 50 : now]]
            right = [[g.has_edge("c0", "c1"), not g.has_edge("c2", "c3")] for g in graphs[now:]]
            # Followed means right at five readings in a row, from the first of them.
            held = np.lib.stride_tricks.sliding_window_view(right, 5, axis=0).all(axis=2)
            delays.append(np.where(held.any(axis=0), (held.argmax(axis=0) + 1) * 50 / MEMORY, np.inf))
        spans = [f"{np.median(each):.2f} ({max(each):.2f})" for each in np.transpose(delays)]
        row(size, raw, *spans, f"{np.mean(false):.1%}", verdict(np.max(delays) <= 2))


def stream():
    title = f"Milliseconds a reading: following a stream, and fitting the last {MEMORY:,} rows afresh"
    columns = ["Raw stream", "Afresh, raw", "Ratio", "Met", "With edge tables", "Stream", "Afresh", "Ratio"]
    header(title, "Channels x lags", "Rows between readings", *columns)
    for channels, lags, stride in cases(
        (10, 5, 100), (10, 5, 10), (20, 10, 100), (20, 10, 20), (50, 10, 100)
    ):
        frame = simulate.switching(channels=channels).frame
        windows = [frame[start : start + MEMORY] for start in range(0, len(frame), MEMORY)]
        read, afresh = partial(follow, frame, stride, lags=lags), partial(netid.infer, jobs=1)
        raw, readings = partial(afresh, lags=lags, raw=True), len(frame) // stride

        def each(networks, count, table):
            return 1e3 / count * seconds(lambda: [len(n.edges if table else n) for n in networks()], 2)

        online, online_tables = (each(read, readings, table) for table in (False, True))
        batch, batch_tables, default = (
            each(partial(map, fit, windows), len(windows), table)
            for fit, table in ((raw, False), (raw, True), (afresh, False))
        )
        reviewed = each(partial(follow, frame, stride, lags=None, raw=False), readings, False)
        ratios = [
            f"{batch_tables / online_tables:.1f}",
            f"{reviewed:.1f}",
            f"{default:.0f}",
            f"{default / reviewed:.1f}",
        ]
        figures = [f"{online:.2f}", f"{batch:.0f}", f"{batch / online:.0f}", verdict(batch >= 10 * online)]
        row(f"{channels} x {lags}", stride, *figures, *ratios)


def knowledge():
    columns = ["All pairs", "Half are inputs", "30 false candidates a channel", "10", "2", "Met"]
    header("Seconds by the candidates allowed, which include the true pairs", "Size", *columns)
    for channels in cases(100, 400):
        case, rng = simulate.one_lag(channels=channels, samples=2000), np.random.default_rng(0)
        names = list(case.frame)
        more = [[(s, t) for t in names for s in rng.choice(names, count)] for count in (30, 10, 2)]
        options = [{}, {"inputs": names[::2]}, *({"allow": [*case.truth.edges, *pairs]} for pairs in more)]
        times = [seconds(partial(netid.infer, case.frame, jobs=1, **known), 2) for known in options]
        row(f"{channels} x 2,000", *(f"{t:.2f}" for t in times), verdict(max(times[1:]) < times[0]))


def video():
    size = 10 if ARGS.quick else 32
    columns = [
        "Upstream is `.upstream`",
        "Upstream has most weight",
        "Error / repeating",
        "Flow error",
        "Met",
    ]
    header(
        f"A drifting texture of {size} x {size} pixels and 300 frames; the worst seed", "Texture", *columns
    )
    for name, options in cases(
        ("default: grain 1, noise 0.2", {}),
        ("white", {"grain": 0}),
        ("diagonal drift", {"velocity": (-1, 1)}),
        ("grain 2", {"grain": 2}),
        ("grain 2, noise 0.5", {"grain": 2, "noise": 0.5}),
    ):
        scores, (down, right) = [], options.get("velocity", (0, 1))
        for seed in SEEDS[:3]:
            frames = simulate.drifting_texture(seed=seed, size=size, frames=400, **options)
            result = netid.video(frames[:300])
            heaviest = result.network.edges.drop_duplicates("target").set_index("target")["source"]
            inner = [(r, c) for r in range(1, size - 1) for c in range(1, size - 1)]
            error = np.mean((result.predict(frames) - frames)[300:] ** 2)
            scores.append(
                [
                    np.mean([tuple(result.upstream[place]) != (-down, -right) for place in inner]),
                    np.mean([heaviest.get(f"r{r}c{c}") != f"r{r - down}c{c - right}" for r, c in inner]),
                    error / np.mean(np.diff(frames[299:], axis=0) ** 2),
                    np.linalg.norm(result.flow[1:-1, 1:-1] - (down, right), axis=2).mean(),
                ]
            )
        astray, lighter, error, flow = np.max(scores, axis=0)
        figures = [f"{1 - astray:.1%}", f"{1 - lighter:.1%}", f"{error:.2f}", f"{flow:.2f}"]
        row(name, *figures, verdict(astray <= 0.05 and error < 0.5))


def joint():
    title = "Held-out squared error as a share of infer's, raw or prepared, whichever is better; mean (worst)"
    header(title, "Outputs, inputs, order", "Rows", "hankel", "kernel", "Median order found", "Met")
    for outputs, inputs, order, rows in cases(
        (6, 1, 2, 100), (3, 1, 2, 100), (8, 2, 3, 60), (5, 0, 2, 80), (4, 2, 4, 150), (4, 1, 2, 1000)
    ):
        ratios, orders = [], []
        for seed in SEEDS:
            frame = simulate.shared_dynamics(
                seed=seed, outputs=outputs, inputs=inputs, order=order, samples=rows + 1000
            )
            given, targets = list(frame)[:inputs], list(frame)[inputs:]
            models = [netid.joint(frame[:rows], given, method=method) for method in ("hankel", "kernel")]
            models += [netid.infer(frame[:rows], inputs=given, raw=raw) for raw in (True, False)]
            errors = [
                np.mean([(model[name].predict(frame) - frame[name])[rows:] ** 2 for name in targets])
                for model in models
            ]
            ratios.append(np.divide(errors[:2], min(errors[2:])))
            orders.append(models[0].order)
        shares = [f"{np.mean(each):.2f} ({max(each):.2f})" for each in np.transpose(ratios)]
        met = verdict(np.mean(ratios, axis=0).max() < 1)
        row(f"{outputs}, {inputs}, {order}", rows, *shares, f"{np.median(orders):g}", met)


def times():
    header("Seconds through Python and through the command", "Analysis", "Input", "Python", "Command")
    small, large = simulate.switching().frame, simulate.switching(channels=50, samples=20_000).frame
    many = simulate.shared_dynamics(outputs=20, order=4, samples=2000)
    jobs = [
        *(("rolling", frame, {}) for frame in cases(small, large)),
        *(("rolling", frame, {"forgetting": FORGETTING}) for frame in cases(small, large)),
        *(("rolling", frame, {"forgetting": FORGETTING, "raw": True}) for frame in cases(small, large)),
        *(("infer", frame, {"inputs": "c0"}) for frame in cases(small, large)),
        *(("video", simulate.drifting_texture(size=size), {}) for size in cases(32, 64)),
        *(("joint", frame, {"inputs": "u0"}) for frame in cases(simulate.shared_dynamics(), many)),
    ]
    netid.rolling(small[:500], forgetting=0.99)
    for name, data, options in jobs:
        flags = [f"--{option}" + f"={value}" * (value is not True) for option, value in options.items()]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "in.csv" if isinstance(data, pd.DataFrame) else "in.npy")
            if path.suffix == ".csv":
                data.to_csv(path, index=False, float_format="%.6g")
            else:
                np.save(path, data)
            command = [sys.executable, "-m", "netid", name, path, *flags, "-o", Path(folder, "out.csv")]
            python = seconds(partial(getattr(netid, name), data, **options))
            process = seconds(partial(subprocess.run, command, check=True, capture_output=True))
        shape = " x ".join(f"{length:,}" for length in data.shape)
        row(f"`{' '.join([name, *flags])}`", shape, f"{python:.2f}", f"{process:.2f}")


if __name__ == "__main__":
    PARTS = {
        part.__name__: part for part in (nuisances, agreement, switch, stream, knowledge, video, joint, times)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--quick", action="store_true", help="one seed and one small case of each part")
    parser.add_argument("--cpu", action="store_true")
    ARGS = parser.parse_args()
    if unknown := set(ARGS.parts) - set(PARTS):
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    SEEDS = range(100, 100 + (1 if ARGS.quick else ARGS.seeds))
    for chosen in ARGS.parts or PARTS:
        PARTS[chosen]()
