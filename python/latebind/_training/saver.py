"""Saves and restores the values that variables have in a session."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .._core import nest
from .._core.checkpoints import RECORD, CheckpointState, saved_file, write_record
from .._core.errors import InvalidArgumentError, refuse
from .._core.files import PathLike, replacing
from .._core.program import Store
from .._core.session import Session
from .._core.tensor import Tensor
from .._core.variable import Variable
from .._core.weights import write_arrays
from .._ops import graphs
from .checkpoints import CheckpointReader, checkpoint_exists


def _name_variables(var_list: Any) -> dict[str, Variable]:
    if isinstance(var_list, Mapping):
        pairs = list(var_list.items())
    else:
        pairs = [(getattr(x, "full_name", ""), x) for x in nest.flatten(list(var_list))]
    named: dict[str, Variable] = {}
    for name, variable in pairs:
        if not isinstance(name, str) or not isinstance(variable, Variable):
            raise TypeError(f"a Saver takes variables, or a dict of them by name, not {variable!r}")
        if named.setdefault(name, variable) is not variable:
            raise ValueError(f"at least two variables have the same name: '{name}'")
    if len(set(named.values())) < len(named):
        raise ValueError("a Saver cannot have the same variable under two names")
    return named


def update_checkpoint_state(
    save_dir: PathLike,
    model_checkpoint_path: PathLike,
    all_model_checkpoint_paths: Iterable[PathLike] | None = None,
    latest_filename: str | None = None,
) -> None:
    """The record's paths are relative, so that the folder can be moved."""
    paths = [os.fspath(x) for x in (model_checkpoint_path, *(all_model_checkpoint_paths or ()))]
    latest, *listed = (os.path.relpath(x, save_dir) + os.sep * x.endswith(os.sep) for x in paths)
    listed += [latest] * (listed[-1:] != [latest])
    write_record(Path(save_dir, latest_filename or RECORD), CheckpointState(latest, listed))


class Saver:
    """Writes PREFIX.safetensors, and no graph. It also restores TensorFlow's checkpoints.

    The hints on shards, the order of restoring and the form of the files change no result.
    """

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: None = None,
        builder: None = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = 2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        refuse(saver_def=saver_def, builder=builder, defer_build=defer_build)
        self._variables = _name_variables(
            graphs.global_variables() if var_list is None else var_list
        )
        if not self._variables and not allow_empty:
            raise ValueError("No variables to save")
        self._reshape, self._pad_step_number = reshape, pad_step_number
        self._max_to_keep, self._keep_interval = max_to_keep, keep_checkpoint_every_n_hours * 3600
        self._next_kept_time = time.time() + self._keep_interval
        # When each checkpoint that may still be deleted was saved, the oldest first.
        self._recent: dict[str, float] = {}

    @property
    def last_checkpoints(self) -> list[str]:
        return list(self._recent)

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: Any) -> None:
        self._recent = dict(last_checkpoints_with_time)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        files = {path: saved_file(path) for path in checkpoint_paths}
        self._recent = {path: x.stat().st_mtime for path, x in files.items() if x.is_file()}

    def _store_of(self, sess: Session | None) -> Store:
        """Variables that belong to no graph need no session."""
        for variable in self._variables.values():
            if variable.graph and not isinstance(sess, Session):
                raise TypeError(f"'sess' must be a Session, not {sess!r}")
            if variable.graph and sess and variable.graph is not sess.graph:
                raise ValueError(f"{variable!r} does not belong to this session's graph")
        return sess.values if sess else Store()

    def _add_step(self, prefix: str, sess: Any, step: Any) -> str:
        if step is None:
            return prefix
        if isinstance(step, Variable | Tensor) and sess:
            step = sess.run(step)
        return f"{prefix}-{int(step):08d}" if self._pad_step_number else f"{prefix}-{int(step)}"

    def _record(self, prefix: str, record: Path) -> None:
        """Deletes what is too old only once the record no longer lists it."""
        recent = [item for item in self._recent.items() if item[0] != prefix]
        recent.append((prefix, time.time()))
        kept = dict(recent[-self._max_to_keep :] if self._max_to_keep else [])
        update_checkpoint_state(record.parent, prefix, kept, record.name)
        self._recent = kept
        for old, saved_time in recent[: -self._max_to_keep] if self._max_to_keep else ():
            if saved_time > self._next_kept_time:
                self._next_kept_time += self._keep_interval
            elif saved_file(old).resolve() not in {saved_file(x).resolve() for x in kept}:
                saved_file(old).unlink(missing_ok=True)

    def save(
        self,
        sess: Session | None,
        save_path: PathLike,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Returns the prefix, which `restore` takes."""
        store = self._store_of(sess)
        if latest_filename and os.path.dirname(latest_filename):
            raise ValueError(f"latest_filename must be a name with no folder: {latest_filename!r}")
        prefix = self._add_step(os.fspath(save_path), sess, global_step)
        record = Path(os.path.dirname(prefix), latest_filename or RECORD)
        if Path(prefix) == record:
            raise ValueError(f"'{prefix}' is where the checkpoints are listed; use another name")
        if not self._variables:
            return None
        arrays = {name: store.get(variable) for name, variable in self._variables.items()}
        with replacing(saved_file(prefix)) as temporary:
            write_arrays(arrays, temporary)
        if write_state:
            self._record(prefix, record)
        return prefix

    def restore(self, sess: Session | None, save_path: PathLike | None) -> None:
        """Assigns every variable, or none if one is missing or does not fit."""
        store = self._store_of(sess)
        if not self._variables:
            return
        if save_path is None:
            raise ValueError("Can't load save_path when it is None")
        if not checkpoint_exists(save_path):
            raise ValueError(f"The passed save_path is not a valid checkpoint: '{save_path}'")
        reader = CheckpointReader(save_path)
        try:
            values = reader.read_for(self._variables.items(), self._reshape)
        except ValueError as error:
            raise InvalidArgumentError(None, None, str(error)) from None
        for variable, value in values.items():
            store.put(variable, value)
