"""Instances of the NVVM ops other than the matrix families, made from the choices that the catalog gives each."""

import random
import re
from functools import cache
from itertools import product

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.ir.llvm_types import PointerType, StructType
from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I1, I8, I16, I32, I64, IntegerType, VectorType

MATRIX_FAMILIES = re.compile(r"nvvm\.(mma|wmma|wgmma|ldmatrix|stmatrix|movmatrix|tcgen05|sparse)\b")
_TYPES = (
    *(I1, I8, I16, I32, I64, IntegerType(128), F16, BF16, F32, F64),
    *(PointerType(space) for space in (0, 1, 3, 4, 5, 7)),
    *(VectorType((2,), element) for element in (I8, I16, F16, BF16, F32, F64)),
    *(VectorType((4,), I8), VectorType((4,), F32), VectorType((1,), F32), StructType((I32, I1)), StructType((F32, I1))),
)
_NARROW = {"4": ["f4E2M1FN"], "6": ["f6E2M3FN", "f6E3M2FN"], "8": ["f8E4M3FN", "f8E5M2", "f8E8M0FNU"]}
_LITERALS = {
    "eventId": ["0 : i32", "15 : i32"],
    "group": ["1 : i32"],
    "initVal": ["0 : i64"],
    "layout": ["0 : i32", "1 : i32"],
    "maskedEventId": ["5 : i16"],
    "n": ["2 : i32"],
    "ord": ["2 : i32"],
    "range": ["#llvm.constant_range<i32, 0, 1024>"],
    "regCount": ["40 : i32"],
    "size": ["4 : i32", "8 : i32", "16 : i32"],
    "ptxCode": ['"mov.b32 {$w0}, {$r0};"'],
    "fromProxy": [],
    "toProxy": [],
}
_TENSORMAP_KEYWORDS = ("elemtype", "interleave_layout", "swizzle_mode", "swizzle_atomicity", "fill_mode")
_TRIES = 150  # for each op


def op_names(version):
    return [
        name for name in catalog(version).op_names() if name.startswith("nvvm.") and not MATRIX_FAMILIES.match(name)
    ]


@cache
def instances(version):
    """For each op, valid functions among which each choice of a type, an attribute or an optional operand is made."""
    found = {}
    for name in op_names(version):
        found[name], made, tries = [], set(), 0
        every = list(variants(version, name))
        random.Random(0).shuffle(every)
        for variant in every:
            choices = set(variant.items())
            if choices <= made and found[name]:
                continue
            text = function(version, name, variant, len(found[name]))
            if not Document(text, version).diagnostics():
                found[name].append(text)
                made |= choices
            elif (tries := tries + 1) > _TRIES:
                break
    return found


def variants(version, name):
    """Valid or not. Each gives the types of every operand and result, and the text of every attribute or None."""
    spec = catalog(version).op(name)
    together = _dependent_choices(version, spec)
    free = {key: _types(argument) for key, argument in (spec.operands | spec.results).items()}
    free |= {key: _attributes(version, name, argument) for key, argument in spec.attributes.items()}
    free = {key: choices for key, choices in free.items() if key not in together[0]}
    for fixed, *others in product(together, *free.values()):
        yield fixed | dict(zip(free, others, strict=True))


def function(version, name, variant, number):
    spec = catalog(version).op(name)
    parameters, lines, operands = ["%out: !llvm.ptr"], [], []
    for key in spec.operands:
        for type_ in variant[key]:
            value = f"%v{len(operands)}"
            operands.append((value, type_))
            if (constant := _constant(name, key, variant)) is None:
                parameters.append(f"{value}: {type_}")
            else:
                lines.append(f"{value} = llvm.mlir.constant({constant} : {type_}) : {type_}")
    properties = [f"{key} = {variant[key]}" for key in spec.attributes if variant[key]]
    if "AttrSizedOperandSegments" in spec.traits:
        properties.append(f"operandSegmentSizes = array<i32: {_list(len(variant[key]) for key in spec.operands)}>")
    results = [type_ for key in spec.results for type_ in variant[key]]
    lines.append(
        f'{"%r = " * len(results)}"{name}"({_list(value for value, _ in operands)}) '
        f"{f'<{{{_list(properties)}}}> ' * bool(properties)}: ({_list(type_ for _, type_ in operands)}) -> ({_list(results)})"
    )
    lines += (f"llvm.store %r, %out : {type_}, !llvm.ptr" for type_ in results)
    body = "".join(f"  {line}\n" for line in (*lines, "llvm.return"))
    return f"llvm.func @{name.replace('_', '__').replace('.', '_')}_{number}({_list(parameters)}) {{\n{body}}}\n"


def _list(items):
    return ", ".join(map(str, items))


def _constant(name, operand, variant):
    """For an operand that the instruction takes only as an immediate."""
    if (name, operand) == ("nvvm.fence.proxy.acquire", "size"):
        return 128
    return None


def _types(argument):
    return [(type_,) for type_ in _TYPES if argument.constraint.holds(type_)] + [()] * bool(argument.arity)


def _keywords(version, attribute):
    spec = catalog(version).value(attribute)
    cases = catalog(version).enum(spec.parameters["value"].detail).cases
    spelling = f"{attribute}<{{}}>" if "<" in spec.format else f"#nvvm<{attribute.removeprefix('#nvvm.')} {{}}>"
    return {keyword: spelling.format(keyword) for keyword in cases}


def _attributes(version, op, argument):
    constraint = argument.constraint
    if argument.name == "new_value_attr":
        return []
    if argument.name in _LITERALS and not (constraint.syntax.startswith("#nvvm") and _LITERALS[argument.name]):
        written = _LITERALS[argument.name]
    elif constraint.syntax.startswith("#nvvm"):
        written = [text for key, text in _keywords(version, constraint.syntax).items() if key != argument.default]
    elif argument.name in ("srcType", "dstTy"):
        written = _NARROW[re.search(r"\.f([468])x", op)[1]]
    elif constraint.syntax == "unit":
        written = ["unit"]
    else:
        written = [flag for flag in ("true", "false") if flag != {"0": "false"}.get(argument.default, argument.default)]
    return written + [None] * (not argument.required)


def _dependent_choices(version, spec):
    """Those that are rarely valid if made one by one."""
    if "coordinates" in spec.operands:
        return list(_tensor_shapes(version, spec))
    if spec.name == "nvvm.tensormap.replace":
        return list(_tensormap_fields(version))
    if spec.name == "nvvm.inline_ptx":
        return [{"readOnlyArgs": ((I32,)), "readWriteArgs": (), "writeOnlyArgs": (I32,), "predicate": ()}]
    if ".sreg." in spec.name:
        return [{"res": (I64 if spec.name.endswith(("clock64", "globaltimer")) else I32,)}]
    if "reductionPredicate" in spec.operands and spec.name == "nvvm.barrier":
        return [dict.fromkeys(("reductionPredicate", "res"), types) for types in ((), (I32,))]
    if spec.name == "nvvm.prefetch":
        return list(_prefetch_targets(version))
    if "ftz" in spec.attributes:
        values = spec.operands | spec.results
        return [dict.fromkeys(values, types) for types in _types(spec.results["res"])]
    return [{}]


def _tensor_shapes(version, spec):
    modes = _keywords(version, spec.attributes["mode"].constraint.syntax)
    for mode, text in modes.items():
        for rank in (5,) if mode.endswith("4") else range(1 if mode == "tile" else 3, 6):
            shape = {"mode": text, "coordinates": (I32,) * rank}
            if "im2colOffsets" in spec.operands:
                shape["im2colOffsets"] = (I16,) * (rank - 2 if mode == "im2col" else 2 * mode.startswith("im2col"))
            if "tensorSize" in spec.operands:
                shape |= dict.fromkeys(("tensorSize", "lowerStride", "upperStride"), ())
                if mode == "tile":
                    strides = {"lowerStride": (I32,) * (rank - 1), "upperStride": (I16,) * (rank > 1)}
                    yield shape | strides | {"tensorSize": (I16,) * rank}
            if "tmaDescriptor" in spec.operands:
                shape["tmaDescriptor"] = (PointerType(0),)
            yield shape


def _prefetch_targets(version):
    for space in ("unit", None):
        yield dict.fromkeys(("cacheLevel", "evictPriority", "uniform")) | {"tensormap": "unit", "in_param_space": space}
    for level in _keywords(version, "#nvvm.prefetch_cache_level").values():
        priorities = _keywords(version, "#nvvm.cache_eviction_priority")
        for priority, uniform in ((None, None), (None, "unit"), (priorities["evict_last"], None)):
            yield {"cacheLevel": level, "evictPriority": priority, "uniform": uniform} | dict.fromkeys(
                ("tensormap", "in_param_space")
            )


def _tensormap_fields(version):
    for field, text in _keywords(version, "#nvvm.tensormap_field").items():
        ordinal = "2 : i32" if field.endswith(("dim", "stride")) else None
        common = {"field": text, "ord": ordinal, "new_value": (), "new_value_attr": None}
        if field in _TENSORMAP_KEYWORDS:
            for keyword in _keywords(version, f"#nvvm.tensormap_{field}").values():
                yield common | {"new_value_attr": keyword}
        else:
            yield common | {"new_value": (I64 if field in ("global_address", "global_stride") else I32,)}
