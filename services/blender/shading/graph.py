"""A shader as an expression that never changes. Whatever is constant in it is worked out as it is
built, so that only what really varies needs a texture."""

import json
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Union

import numpy as np

from ..base.parts import Json, hash_of
from ..base.units import LUMINANCE
from .images import Picture

Triple = tuple[float, float, float]
Constant = Union[float, Triple]
Value = Union[float, Triple, "Link"]

BLACK: Triple = (0.0, 0.0, 0.0)
WHITE: Triple = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Node:
    kind: str  # Blender's type, without "ShaderNode".
    inputs: dict[str, Value] = field(default_factory=dict)  # By socket identifier.
    settings: Json = field(default_factory=dict)
    picture: Picture | None = None

    @cached_property
    def description(self) -> Json:
        """All that decides its outputs. A linked input is the key of its node, and a socket."""
        inputs = {
            name: {"node": value.node.key, "socket": value.socket} if isinstance(value, Link)
            else value for name, value in self.inputs.items()
        }
        picture = self.picture and [self.picture.part.hash, self.picture.color_space,
                                    self.picture.alpha_mode]
        return {"kind": self.kind, "inputs": inputs, "settings": self.settings, "image": picture}

    @cached_property
    def key(self) -> str:
        return hash_of(json.dumps(self.description, sort_keys=True).encode())


@dataclass(frozen=True)
class Link:
    node: Node
    socket: str
    scalar: bool = False


def as_link(value: Value) -> Link:
    assert isinstance(value, Link)
    return value


def is_scalar(value: Value) -> bool:
    return value.scalar if isinstance(value, Link) else not isinstance(value, tuple)


def triple(value: Constant) -> Triple:
    return value if isinstance(value, tuple) else (value, value, value)


def triple_of(numbers: Iterable[float]) -> Triple:
    x, y, z = map(float, numbers)
    return x, y, z


def luminance(value: Constant) -> float:
    return sum(map(operator.mul, value, LUMINANCE)) if isinstance(value, tuple) else value


def equals(value: Value, number: float) -> bool:
    return value == number or value == (number, number, number)


def _each(function: Callable[..., float], *values: Constant) -> Constant:
    x, y, z = map(function, *map(triple, values))
    return x if all(map(is_scalar, values)) else (x, y, z)


def _saturate(x: float) -> float:
    return min(max(x, 0.0), 1.0)


_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "ADD": operator.add,
    "SUBTRACT": operator.sub,
    "MULTIPLY": operator.mul,
    "DIVIDE": lambda a, b: a / b if b else 0.0,
    "MINIMUM": min,
    "MAXIMUM": max,
    "LESS_THAN": lambda a, b: float(a < b),
    "GREATER_THAN": lambda a, b: float(a > b),
}


def combine(operation: str, a: Value, b: Value) -> Value:
    """One of _OPERATIONS, on numbers or on each channel."""
    if not isinstance(a, Link) and not isinstance(b, Link):
        return _each(_OPERATIONS[operation], a, b)
    if is_scalar(a) and is_scalar(b):
        node = Node("Math", {"Value": a, "Value_001": b}, {"operation": operation})
        return Link(node, "Value", scalar=True)
    node = Node("VectorMath", {"Vector": a, "Vector_001": b}, {"operation": operation})
    return Link(node, "Vector")


def add(a: Value, b: Value) -> Value:
    return b if equals(a, 0) else a if equals(b, 0) else combine("ADD", a, b)


def multiply(a: Value, b: Value) -> Value:
    if equals(a, 0) or equals(b, 0):
        return 0.0
    return b if equals(a, 1) else a if equals(b, 1) else combine("MULTIPLY", a, b)


def divide(a: Value, b: Value) -> Value:
    return 1.0 if a == b and not equals(b, 0) else a if equals(b, 1) else combine("DIVIDE", a, b)


def mix(a: Value, b: Value, share: Value) -> Value:
    """`share` of b, and the rest of a."""
    return a if a == b else add(multiply(a, combine("SUBTRACT", 1.0, share)), multiply(b, share))


def factors(value: Value) -> tuple[Constant, list[Link]]:
    """A product as one constant, and the terms that vary."""
    if not isinstance(value, Link):
        return value, []
    node = value.node
    if node.settings.get("operation") != "MULTIPLY" or node.settings.get("use_clamp"):
        return 1.0, [value]
    (first, some), (second, others) = map(factors, node.inputs.values())
    return _each(operator.mul, first, second), some + others


def product(terms: list[Link]) -> Link:
    return reduce(lambda a, b: as_link(multiply(a, b)), terms)


def blackbody(kelvin: float) -> Triple:
    """With a luminance of 1, as Blender's node. The eye is Wyman, Sloan and Shirley's fit."""
    nm = np.arange(380.0, 781, 5)

    def lobe(weight: float, peak: float, below: float, above: float) -> np.ndarray:
        return weight * np.exp(-0.5 * ((nm - peak) / np.where(nm < peak, below, above)) ** 2)

    eye = np.array([
        lobe(1.056, 599.8, 37.9, 31) + lobe(0.362, 442, 16, 26.7) - lobe(0.065, 501.1, 20.4, 26.2),
        lobe(0.821, 568.8, 46.9, 40.5) + lobe(0.286, 530.9, 16.3, 31.1),
        lobe(1.217, 437, 11.8, 36) + lobe(0.681, 459, 26, 13.8),
    ])
    xyz = eye @ (nm ** -5 / np.expm1(1.4388e7 / (nm * min(max(kelvin, 800), 12000))))
    to_rgb = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
    return triple_of(np.maximum(np.dot(to_rgb, xyz) / xyz[1], 0))


def _fold_math(node: Node) -> Value | None:
    operation, values = node.settings["operation"], list(node.inputs.values())
    if operation == "MULTIPLY_ADD":
        result = add(multiply(values[0], values[1]), values[2])
    elif operation == "MULTIPLY":
        result = multiply(*values)
    elif operation in _OPERATIONS:
        result = combine(operation, *values)
    else:
        return None
    if not node.settings.get("use_clamp"):
        return result
    return None if isinstance(result, Link) else _each(_saturate, result)


def _fold_mix(node: Node) -> Value | None:
    share, a, b = node.inputs.values()
    settings = node.settings
    if isinstance(share, Link) or settings.get("clamp_result") or settings.get("use_clamp"):
        return None
    if settings.get("clamp_factor", True):
        share = _each(_saturate, share)
    blend = settings["blend_type"] if settings.get("data_type", "RGBA") == "RGBA" else "MIX"
    if blend == "MULTIPLY":
        return multiply(a, mix(1.0, b, share))
    return mix(a, b, share) if blend == "MIX" or equals(share, 0) else None


def output(node: Node, socket: str, scalar: bool) -> Value:
    """What a node gives, in the simplest form known."""
    folded: Value | None = None
    first = next(iter(node.inputs.values()), None)
    if node.kind in ("Math", "VectorMath"):
        folded = _fold_math(node)
    elif node.kind in ("Mix", "MixRGB"):
        folded = _fold_mix(node)
    elif node.kind == "Blackbody" and isinstance(first, float) and math.isfinite(first):
        folded = blackbody(first)
    elif node.kind == "RGBToBW" and first is not None and not isinstance(first, Link):
        folded = luminance(first)
    return Link(node, socket, scalar) if folded is None else folded


def links(*values: Value) -> Iterator[Link]:
    """All that the values depend on, themselves included: each after its own inputs."""
    seen: set[Link] = set()

    def visit(value: Value) -> Iterator[Link]:
        if isinstance(value, Link) and value not in seen:
            seen.add(value)
            for source in value.node.inputs.values():
                yield from visit(source)
            yield value

    for value in values:
        yield from visit(value)


def uses(value: Value, kind: str, *sockets: str) -> bool:
    """Whether it depends on such a node: on one of these outputs, if any are named."""
    return any(link.node.kind == kind and (not sockets or link.socket in sockets)
               for link in links(value))


def replace(value: Value, substitute: Callable[[Link], Value | None]) -> Value:
    """The value with each link for which `substitute` has an answer replaced by that answer."""
    done: dict[Link, Value] = {}
    for link in links(value):
        node = link.node
        inputs = {name: done[source] if isinstance(source, Link) else source
                  for name, source in node.inputs.items()}
        done[link] = link if inputs == node.inputs else output(
            Node(node.kind, inputs, node.settings, node.picture), link.socket, link.scalar)
        rebuilt = done[link]
        answer = substitute(rebuilt) if isinstance(rebuilt, Link) else None
        if answer is not None:
            done[link] = answer
    return done[value] if isinstance(value, Link) else value
