"""Greedy decoding with one step of a language model, whose cache has a fixed length and so slides."""

import numpy as np
import onnxruntime as ort

TOKENS = 32
FIRST_POSITIONS = [15, 2000]
# Of the larger logit: two roundings to bfloat16, to either side.
ROUNDING = 2**-7

Feed = dict[str, np.ndarray]


def step(session: ort.InferenceSession, feed: Feed, token: int, position: int) -> np.ndarray:
    """The logits. The feed gets the new cache."""
    feed |= {"input_ids": np.array([[token]]), "position_ids": np.array([[position]])}
    logits, *present = session.run(None, feed)
    for output, values in zip(session.get_outputs()[1:], present, strict=True):
        feed[output.name.replace("present", "past")] = np.ascontiguousarray(values[:, :, 1:])
    return np.ravel(logits)


def wrong_tokens(
    original: ort.InferenceSession, release: ort.InferenceSession, inputs: Feed, start: int
) -> int:
    """The steps at which the release picks a token that the original does not rank first, within rounding.

    Each keeps its own cache, and both go on with the original's token.
    """
    feeds = dict(inputs), dict(inputs)
    token, wrong = int(inputs["input_ids"].item()), 0
    for position in range(start, start + TOKENS):
        expected = step(original, feeds[0], token, position)
        picked = step(release, feeds[1], token, position).argmax()
        token = int(expected.argmax())
        wrong += expected[token] - expected[picked] > ROUNDING * abs(expected[token])
    return int(wrong)
