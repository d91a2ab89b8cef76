"""A network as a `.npz` file: arrays, and a JSON header. Nothing is pickled.

Version 1 has the four arrays of `Weights`. Version 2 may also have a memory: its `terms` in the
header, and the arrays `idf`, `direct` and `gates`.
"""

import io
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from lexground.nets.bags import TfIdf
from lexground.nets.memory import USUAL_GATES, Memory
from lexground.nets.network import Network, Regime, Weights, shapes
from lexground.nets.situations import Floats
from lexground.nets.svm import WordSvm
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, write_bytes

VERSION = 2
_FORMAT = "lexground network"
_MOST_BYTES = 4 * 10**9
_DAMAGE = (BadZipFile, EOFError, KeyError, MemoryError, TypeError, ValueError, zlib.error)


def save_network(network: Network, path: PathLike) -> None:
    """Write a network, which `load_network` reads back exactly."""
    header = {
        "format": _FORMAT,
        "version": VERSION,
        "regime": network.regime,
        "masked": network.masked,
        "pieces": network.pieces,
        "vocabulary": network.vocabulary,
    }
    arrays = network.weights._asdict()
    if memory := network.memory:
        bags = memory.direct.bags
        header["terms"] = bags.terms
        arrays |= {"idf": bags.idf, "direct": memory.direct.weights, "gates": memory.gates}
    buffer = io.BytesIO()
    np.savez(buffer, header=np.bytes_(json.dumps(header)), **arrays)
    write_bytes(path, buffer.getvalue())


def load_network(path: PathLike) -> Network:
    """Read a network, refusing anything that `save_network` could not have written."""
    try:
        with open(path, "rb") as file, NpzFile(file, allow_pickle=False) as archive:
            if sum(entry.file_size for entry in ZipFile(file).infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks past the limit of 4 GB; train a smaller network")
            header = json.loads(archive["header"].item())
            if header["format"] == _FORMAT and header["version"] not in (1, VERSION):
                raise InputError(
                    f"{path} has format version {header['version']}, and this lexground reads "
                    f"up to version {VERSION}; upgrade lexground, or train the network again"
                )
            arrays = (np.ascontiguousarray(archive[name]) for name in Weights._fields)
            network = _network(header, Weights(*arrays))
            if "terms" not in header:
                return network
            return replace(network, memory=_memory(network, tuple(header["terms"]), archive))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not a whole lexground network ({error}); "
            "name a file that `lexground srn train --output` wrote"
        ) from error


def _network(header: dict[str, Any], weights: Weights) -> Network:
    vocabulary, pieces = tuple(header["vocabulary"]), tuple(header["pieces"])
    network = Network(Regime(header["regime"]), vocabulary, pieces, bool(header["masked"]), weights)
    expected = shapes(network.regime, len(vocabulary), len(pieces), network.masked, network.members)
    if header["format"] != _FORMAT:
        raise ValueError("its header names another format")
    _check(weights, expected, (*vocabulary, *pieces))
    return network


def _memory(network: Network, terms: tuple[str, ...], archive: NpzFile) -> Memory:
    idf, direct, gates = arrays = archive["idf"], archive["direct"], archive["gates"]
    rows, outputs = len(terms) + 1, network.weights.bias.shape[1]
    _check(arrays, [(rows,), (rows, outputs), USUAL_GATES.shape], terms)
    if network.regime is Regime.PAPER or len(set(terms)) < len(terms) or idf.min() < 1:
        raise ValueError("its memory is not one that training gives")
    return Memory(WordSvm(TfIdf(terms, idf), direct), gates)


def _check(arrays: Sequence[Floats], expected: list[tuple[int, ...]], names: Iterable[str]) -> None:
    if [array.shape for array in arrays] != expected:
        raise ValueError("its arrays do not match its header")
    if not all(isinstance(name, str) for name in names):
        raise ValueError("its words and pieces must be text")
    if not all(w.size and w.dtype == np.float32 and np.isfinite(w).all() for w in arrays):
        raise ValueError("its weights must be finite float32 numbers")
