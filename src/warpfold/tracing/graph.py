"""The operators and constants that have been recorded, and their ONNX model."""

from typing import Any

import numpy as np

OPSET, IR_VERSION = 18, 8
_TINY = float(np.finfo(np.float32).tiny)
_WORTH_A_CAST = 24  # values


def graph_type(dtype: Any) -> np.dtype:
    """Numbers are float32 or int64, which every runtime has."""
    kind = np.dtype(dtype).kind
    return np.dtype({"f": np.float32, "i": np.int64, "u": np.int64, "b": bool}.get(kind, object))


class Graph:
    """Values are named by numbers, which keeps files small."""

    def __init__(self) -> None:
        self.nodes: dict[str, tuple[str, list[str], dict[str, Any]]] = {}
        self.constants: dict[str, np.ndarray] = {}
        self._names: dict[Any, str] = {}

    def _name(self, key: Any) -> str:
        """Equal constants, and equal operators on equal inputs, are kept once."""
        return self._names.setdefault(key, f"{len(self._names):x}")

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = self._name((operator, inputs, repr(attributes)))
        self.nodes[name] = operator, list(inputs), attributes
        return name

    def constant(self, value: Any, dtype: Any = None) -> str:
        value = np.asarray(value)
        dtype = graph_type(value.dtype if dtype is None else dtype)
        if dtype.kind == "f":  # A number that guards a logarithm or a division must not become 0.
            value = np.where((value > 0) & (value < _TINY), _TINY, value)
        with np.errstate(over="ignore"):
            stored = value = value.astype(dtype)
        if dtype.kind in "if" and value.size > _WORTH_A_CAST:
            with np.errstate(invalid="ignore"):
                narrower = (value.astype(kind) for kind in (np.int8, np.int16, np.int32))
                stored = next((whole for whole in narrower if (whole == value).all()), value)
        content = stored.tolist() if dtype.kind == "O" else stored.tobytes()
        self.constants[name := self._name((stored.dtype, stored.shape, repr(content)))] = stored
        return name if stored.dtype == dtype else self.add("Cast", name, to=dtype)

    def model(self, inputs: dict[str, Any], outputs: dict[str, Any], **more: Any) -> Any:
        """From the `Traced` arrays of these names. What no output needs is left out."""
        from onnx import helper, numpy_helper

        needed = {array.name for array in outputs.values()}
        for name, (_, sources, _) in reversed(self.nodes.items()):
            needed.update(sources if name in needed else ())
        code = helper.np_dtype_to_tensor_dtype

        def declared(name: str, array: Any) -> Any:
            return helper.make_tensor_value_info(
                name, code(array.dtype), ["batch", *array.shape[1:]]
            )

        def node(name: str, operator: str, sources: list[str], attributes: dict[str, Any]) -> Any:
            attributes = (
                attributes | {"to": code(attributes["to"])} if "to" in attributes else attributes
            )
            results = [name, f"{name}_"] if operator == "TopK" else [name]
            return helper.make_node(operator, sources, results, **attributes)

        nodes = [node(name, *parts) for name, parts in self.nodes.items() if name in needed]
        nodes += [node(name, "Identity", [array.name], {}) for name, array in outputs.items()]
        constants = [
            numpy_helper.from_array(x, n) for n, x in self.constants.items() if n in needed
        ]
        given, made = ([declared(*item) for item in side.items()] for side in (inputs, outputs))
        graph = helper.make_graph(nodes, "warpfold", given, made, constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, **more)
