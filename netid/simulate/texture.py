"""A video whose motion is known."""

import numpy as np

from netid.errors import InputError
from netid.simulate.simulation import require


def drifting_texture(
    *,
    seed: int = 0,
    size: int = 32,
    frames: int = 300,
    velocity: tuple[float, float] = (0.0, 1.0),
    grain: float = 1.0,
    noise: float = 0.2,
) -> np.ndarray:
    """Simulate a random texture that drifts past a noisy camera.

    ``velocity`` is (down, right) in pixels a frame, and may be fractional. The texture is white noise blurred
    over ``grain`` pixels, has variance 1, and never repeats: what enters the picture is new.

    Returns
    -------
    numpy.ndarray
        The pictures, with the shape (frames, size, size).
    """
    from scipy import ndimage

    require(size=(size, 1), frames=(frames, 1))
    if not (grain >= 0 and noise >= 0 and np.isfinite([*velocity, grain, noise]).all()):
        raise InputError("velocity must be two numbers, and grain and noise at least 0.")
    rng = np.random.default_rng(seed)
    corners = -np.outer(np.arange(frames), velocity)
    corners -= corners.min(axis=0)
    cloth = ndimage.gaussian_filter(
        rng.standard_normal(np.ceil(corners.max(axis=0)).astype(int) + size), grain
    )
    places = corners.T[:, :, None, None] + np.indices((size, size))[:, None]
    video = ndimage.map_coordinates(cloth / cloth.std(), places, mode="reflect")
    return video + noise * rng.standard_normal(video.shape)
