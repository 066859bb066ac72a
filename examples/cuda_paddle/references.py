"""What each op must give, in NumPy."""

import numpy as np


def row_sum(x):
    return x.sum(1)


def row_scan(x):
    return x.cumsum(1)


def histogram(x, bins):
    return np.bincount(x[(x >= 0) & (x < bins)], minlength=bins).astype(np.int32)


def nms(boxes, threshold):
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    sides = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    shared, areas = sides.clip(0).prod(2), boxes[:, 2:].prod(1)
    overlaps = shared / (areas[:, None] + areas - shared) > threshold
    kept = []
    for box in range(len(boxes)):
        if not overlaps[box, kept].any():
            kept.append(box)
    return np.array(kept, np.int64)
