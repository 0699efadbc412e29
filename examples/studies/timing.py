"""CPU time of each method for one channel, on a small and on a large record."""

import time

import pandas as pd
from common import options, show
from threadpoolctl import threadpool_limits

import netid

METHODS = {
    "default": {},
    "pard, gamma 0": {"gamma": 0},
    "pard, gamma by validation": {"gamma": "validate"},
    **{name: {"method": name} for name in ("mkl", "ss-glar", "glar", "pem")},
}


def seconds(channels, samples, lags):
    frame = netid.simulate.armax(inputs=channels - 1, samples=samples).train
    times = {}
    for name, chosen in METHODS.items():
        start = time.process_time()
        netid.identify(frame, "y", lags=lags, raw=True, **chosen)
        times[name] = round(time.process_time() - start, 3)
    return times


if __name__ == "__main__":
    cases = [(3, 100, 3)] if options(__doc__).parse_args().quick else [(5, 500, 10), (50, 10_000, 20)]
    with threadpool_limits(1):
        seconds(2, 100, 2)  # imports and compilation
        table = {"{} channels x {} samples, {} lags".format(*case): seconds(*case) for case in cases}
    show("CPU seconds", pd.DataFrame(table).rename_axis("method"))
