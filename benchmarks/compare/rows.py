"""The rows of the table, and where their files are."""

import hashlib
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# What stays the same when Latebind changes: the models, and the peers' conversions of them.
CACHE = ROOT / "build" / "peers"
OUTPUT = ROOT / "build" / "benchmark"


@dataclass(frozen=True)
class Row:
    """A model at one size. `model` names a function in models.py, or is a path."""

    name: str
    title: str
    model: str
    # The sizes of the inputs' dynamic dims, in order. The last is repeated as needed.
    sizes: tuple[int, ...] = (1,)
    # Whole shapes by input name, which take the place of `sizes`.
    shapes: dict[str, list[int]] = field(default_factory=dict)
    # What `latebind import` needs besides the path.
    flags: tuple[str, ...] = ()
    # An .npz file of inputs, which take the place of random ones.
    values: Path | None = None
    precision: str = "f32"

    @property
    def is_built_in(self) -> bool:
        return not Path(self.model).is_absolute()

    @property
    def is_onnx(self) -> bool:
        return self.model.endswith(".onnx")

    @property
    def folder(self) -> Path:
        """Holds the inputs, TensorFlow's outputs and each peer's files."""
        return CACHE / "rows" / self.name

    @property
    def model_folder(self) -> Path:
        """Holds what the rows of one model share, such as Latebind's source."""
        if self.is_built_in:
            return CACHE / "models" / self.model
        return CACHE / "models" / _name_after(self.flags, Path(self.model))

    @property
    def library_name(self) -> str:
        """The float rows of one model share the library that has dynamic dims."""
        return self.model_folder.name if self.precision == "f32" else self.name

    @property
    def source(self) -> Path:
        """The SavedModel or Keras file that the peers start from."""
        return next(self.model_folder.glob("model*"))

    @property
    def calibration(self) -> Path:
        """Real inputs for static scales. Only some rows have this file."""
        return self.folder / "calibration.npz"

    @property
    def facts(self) -> Path:
        """The input shapes and the count of operations, which a conversion writes last."""
        return self.folder / "facts.json"


def _lowered_rows(precision: str) -> list[Row]:
    """These have trained weights, since their accuracy is measured too."""
    models = [
        ("mobilenet", "MobileNetV2", "trained_mobilenet_v2", (1,)),
        ("resnet", "ResNet50", "trained_resnet50", (1,)),
        ("minilm", "MiniLM, 128 tokens", "minilm", (1, 128)),
    ]
    return [
        Row(f"{precision}-{name}", f"{title}, {precision}", model, sizes, precision=precision)
        for name, title, model, sizes in models
    ]


def _has_bf16() -> bool:
    return not {"avx512_bf16", "bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())


ROWS = [
    *(Row(f"tiny-{n}", f"Tiny MLP, batch {n}", "tiny_mlp", (n,)) for n in (1, 32, 512)),
    *(Row(f"mlp-{n}", f"784-500-10 MLP, batch {n}", "mlp", (n,)) for n in (1, 32, 512)),
    Row("matmul", "Matmul, 8x128x768 by 768x3072", "matmul", (8, 128)),
    Row("rbf", "RBF layer, batch 256", "rbf", (256,)),
    Row("gcn", "Graph convolution, 512 nodes", "graph_conv", (512,)),
    Row("lstm", "LSTM, 100 steps", "lstm", (1, 100)),
    Row("kws", "Keyword-spotting CNN", "keyword_spotter"),
    Row("mobilenet", "MobileNetV2", "mobilenet_v2"),
    Row("resnet", "ResNet50", "resnet50"),
    *(Row(f"minilm-{n}", f"MiniLM, {n} tokens", "minilm", (1, n)) for n in (16, 128)),
    *_lowered_rows("int8"),
    *(_lowered_rows("bf16") if _has_bf16() else []),
]


def _name_after(settings: object, *paths: Path) -> str:
    """Returns a name that changes with the settings or the files, so that no cache is stale."""
    stamps = []
    for path in paths:
        # A checkpoint's files share a prefix.
        files = path.rglob("*") if path.is_dir() else path.parent.glob(f"{escape(path.stem)}*")
        stamps += sorted((file, file.stat().st_mtime_ns) for file in files)
    return "user-" + hashlib.sha256(repr([settings, paths, stamps]).encode()).hexdigest()[:8]


def row_of_path(
    path: Path, title: str, shapes: dict[str, list[int]], flags: list[str], values: Path | None
) -> Row:
    """Returns a row for a user's model."""
    path, values = path.resolve(), values and values.resolve()
    name = _name_after([shapes, flags], path, *[values] if values else [])
    return Row(name, title, str(path), shapes=shapes, flags=tuple(flags), values=values)
