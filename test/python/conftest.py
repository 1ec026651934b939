"""Gives the tests the same conditions on every machine, before any of them imports TensorFlow."""

import os

import seeded
from latebind._import.tensorflow.environment import REFERENCE_ENVIRONMENT

os.environ.update(REFERENCE_ENVIRONMENT)
# A test gets all the threads that it asks for, however few CPUs there are.
os.environ["LATEBIND_CPU_COUNT"] = "1024"


def pytest_runtest_setup():
    seeded.restart(0)


def pytest_runtest_call():
    """A fixture may have drawn numbers, or may have been kept from an earlier test."""
    seeded.restart(1)
