"""The tests' random numbers. Each test gets the same ones, whichever tests ran before it."""

import random

import numpy as np

RNG = np.random.default_rng(0)


def restart(seed):
    RNG.bit_generator.state = np.random.default_rng(seed).bit_generator.state
    # Keras seeds its initializers from this.
    random.seed(seed)
