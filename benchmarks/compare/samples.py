"""Real inputs for the rows of lower precision. Each array has a sample in each of its rows."""

from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image
from tokenizers import Tokenizer

from .models import MINILM
from .prose import read_prose

Arrays = dict[str, Any]

COUNT = 48
# These come with scikit-image.
CALIBRATION_PHOTOGRAPHS = "astronaut.png camera.png coffee.png grass.png ihc.png moon.png"
TEST_PHOTOGRAPHS = "brick.png chelsea.png coins.png motorcycle_left.png retina.jpg rocket.jpg"
IMAGENET_MEAN, IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


class Samples(NamedTuple):
    """The two sets have no photograph or passage in common."""

    calibration: Arrays
    test: Arrays


def _crop(names: str) -> Arrays:
    random, crops = np.random.default_rng(0), []
    photographs = [Image.open(str(files("skimage") / "data" / name)) for name in names.split()]
    for index in range(COUNT):
        photograph = photographs[index % len(photographs)].convert("RGB")
        side = min(photograph.size) * random.uniform(0.6, 1)
        left, top = (random.uniform(0, size - side) for size in photograph.size)
        crops.append(photograph.resize((224, 224), box=(left, top, left + side, top + side)))
    pixels = (np.array(crops) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
    return {"x": pixels.astype(np.float32)}


def read_photographs() -> Samples:
    return Samples(_crop(CALIBRATION_PHOTOGRAPHS), _crop(TEST_PHOTOGRAPHS))


def read_passages(length: int) -> Samples:
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(length)
    words = read_prose().split()
    # The peers have static shapes. A word has at least one token, so no passage needs padding.
    passages = [" ".join(words[i * length :][:length]) for i in range(2 * COUNT)]
    ids = np.array([passage.ids for passage in tokenizer.encode_batch(passages)])

    def feed(ids: Any) -> Arrays:
        return {"attention_mask": np.ones_like(ids), "input_ids": ids, "token_type_ids": ids * 0}

    return Samples(feed(ids[0::2]), feed(ids[1::2]))
