"""The figures of accuracy that the benchmarks give for Latebind and for its peers."""

import math
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
# The benchmark turns on oneDNN, which other tests must not have.
with mock.patch.dict(os.environ):
    from compare.accuracy import measure_accuracy
    from compare.measure import Result, choose_fastest
    from compare.prose import read_prose
    from compare.report import Line, Run, write_tables
    from language.perplexity import measure_perplexity


def test_logits_are_compared_without_their_offset():
    expected = np.array([[1.0, -1, 0, 0], [1, -1, 0, 0]])
    got = np.array([[2.0, -2, 0, 0], [0, 0, 1, -1]])
    assert measure_accuracy(got + 9, expected + 7) == pytest.approx(
        {"cosine": 0.5, "agreement": 0.5}
    )


def test_passages_are_compared_by_their_mean_tokens():
    got, expected = np.array([[[1.0, 0], [0, 1]]]), np.array([[[1.0, 5], [1, -5]]])
    assert measure_accuracy(got, expected) == pytest.approx({"cosine": math.sqrt(0.5)})


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_collapsed_model_has_a_cosine_of_zero(value):
    assert measure_accuracy(np.full((1, 3), value), np.eye(3)[:1])["cosine"] == 0


def test_perplexity_scores_each_token_by_the_logits_before_it():
    chances = np.array([[0.5, 0.5], [0.125, 0.875]])

    def predict(ids, start, wanted):
        return np.log(chances[ids[wanted]]) + 1000

    assert measure_perplexity(predict, np.array([[0, 1, 0]])) == pytest.approx(4)


def test_the_prose_is_long_enough_for_the_samples():
    assert len(read_prose().split()) >= 2 * 48 * 128


def test_each_precision_has_its_own_mean_and_a_collapsed_peer_does_not_count():
    def line(precision, cosine, peer_seconds):
        trials = [
            ("latebind", Result(samples=[1], cosine=cosine, model_size=25)),
            ("openvino", Result("good.xml", samples=[peer_seconds], cosine=cosine)),
            ("openvino", Result("bad.xml", "collapsed", samples=[0.1], cosine=0.1)),
        ]
        return Line(precision, precision, 1, 1, 1, choose_fastest(trials), precision, 100, trials)

    text = write_tables(Run("", 1, [line("f32", None, 1.25), line("int8", 0.99, 2)]))
    floats, integers = text.split("### int8 at 1 thread")
    assert "mean **1.25x** over 1 of 1" in floats
    assert "mean **2.00x** over 1 of 1" in integers
    assert "| Latebind | 1,000,000 | 0.99000 |  | 25.0% |" in integers
    assert "`bad.xml` | collapsed | 0.10000" in integers
