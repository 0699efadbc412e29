"""Find the flow of a video whose upper half drifts right and lower half left. Writes into the current folder.

python examples/video_flow.py
"""

import numpy as np

import netid

halves = [netid.simulate.drifting_texture(size=16, velocity=(0, speed))[:, :8] for speed in (1, -1)]
frames = np.concatenate(halves, axis=1)

result = netid.video(frames[:250])
upper, lower = result.flow[:8, :, 1].mean(), result.flow[8:, :, 1].mean()
print(f"Flow to the right, in pixels a frame: {upper:.2f} above and {lower:.2f} below")
netid.write(result, "flow.png")

error = np.mean((result.predict(frames) - frames)[250:] ** 2)
repeating = np.mean(np.diff(frames[249:], axis=0) ** 2)
print(f"Squared error on later frames, as a share of repeating the last: {error / repeating:.2f}")
