"""What if the servers draw more power? The response to a step, and a forecast under two plans."""

from pathlib import Path

import netid

record = netid.read(Path(__file__).parents[1] / "datasets" / "building.csv")
network = netid.infer(record)

response = netid.step_response(network, "server_power", "server_room")
print(response.summary())
netid.plot.step_response(response).figure.savefig("step_response.png")

usual = record.frame["server_power"].mean()
for power in (usual, 1.2 * usual):
    result = netid.forecast(network, steps=24, plan={"server_power": power})
    print(f"At a power of {power:.1f}: {result.summary('server_room')}")
