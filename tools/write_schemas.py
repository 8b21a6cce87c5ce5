#!/usr/bin/env python3
"""Rewrites the table of standard operator schemas from the installed onnx package.

Usage: python tools/write_schemas.py [OPERATOR ...]

The operators that the table already lists are refreshed, and those given are added.
"""

import sys
from pathlib import Path

import numpy
import onnx
from onnx.defs import OpSchema

MIN_OPSET, MAX_OPSET = 7, 27
NEWEST = {"ai.onnx.ml": 5, "ai.onnx.preview.training": 1}
NUMBERS = "float double float16 bfloat16 int8 uint8 int16 uint16 int32 int64 bool".split()
TYPES = [*NUMBERS, "string"]
# These add or interpolate, and ONNX lists every type for them without saying what that would mean.
FLOATS_ONLY = {"Col2Im", "GridSample"}
MARKS = {
    OpSchema.FormalParameterOption.Single: "",
    OpSchema.FormalParameterOption.Optional: "?",
    OpSchema.FormalParameterOption.Variadic: "*",
}
TABLE = (
    Path(__file__).resolve().parent.parent
    / "onnx-schemas/src/main/resources/ai/rondo/internal/schema/standard.txt"
)


def element_types(names):
    held = {name.rstrip(")").rsplit("(", 1)[-1] for name in names if "map(" not in name}
    kept = [name for name in TYPES if name in held]
    return "any" if kept == TYPES else "numbers" if kept == NUMBERS else ",".join(kept)


def parameter(formal, variables):
    shared = formal.type_str in variables and formal.is_homogeneous
    types = formal.type_str if shared else element_types(formal.types)
    return f"{formal.name}{MARKS[formal.option]}:{types}"


def literal(value):
    if isinstance(value, list):
        return ",".join(map(literal, value))
    if isinstance(value, float):
        return str(numpy.float32(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def attribute(spec):
    text = f"{spec.name}{'' if spec.required else '?'}:{spec.type.name.lower()}"
    if spec.default_value.type:
        text += "=" + literal(onnx.helper.get_attribute_value(spec.default_value))
    return text


def line(operator, schema):
    variables = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    if operator in FLOATS_ONLY:
        variables = {name: [t for t in types if "float" in t or "double" in t] for name, types in variables.items()}
    sections = [
        [operator, str(schema.since_version)],
        [parameter(formal, variables) for formal in schema.inputs],
        [parameter(formal, variables) for formal in schema.outputs],
        [attribute(spec) for _, spec in sorted(schema.attributes.items())],
        [f"{name}={element_types(types)}" for name, types in variables.items()],
    ]
    return " | ".join(" ".join(section) or "-" for section in sections)


def versions(operator):
    domain, _, name = operator.rpartition("::")
    opsets = range(1, NEWEST[domain] + 1) if domain else range(MIN_OPSET, MAX_OPSET + 1)
    found = [onnx.defs.get_schema(name, n, domain) for n in opsets if onnx.defs.has(name, n, domain)]
    if not found:
        sys.exit(f"onnx {onnx.__version__} has no operator {operator}")
    return {schema.since_version: schema for schema in found}.values()


def main():
    if onnx.defs.onnx_opset_version() < MAX_OPSET:
        sys.exit(f"onnx {onnx.__version__} is too old: it lacks opset {MAX_OPSET}")
    listed = {row.split()[0] for row in TABLE.read_text().splitlines() if row[0] != "#"}
    rows = [f"# Written by tools/write_schemas.py from onnx {onnx.__version__}. SchemaParser gives the format."]
    for operator in sorted(listed | set(sys.argv[1:])):
        rows += [line(operator, schema) for schema in versions(operator)]
    TABLE.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
