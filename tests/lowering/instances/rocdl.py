"""A function for each ROCDL op and choice of its attributes, made from the catalog and LLVM's signatures."""

import re
from functools import cache

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_lowering.llvmir.facts import signature_of

NEVER_LOWERED = {"rocdl.exp"}  # MLIR fails on it too
# The types that neither the catalog nor LLVM fixes, as the instructions need them. The first match counts.
OPEN_TYPES = {
    r"ballot|(grid|workgroup)\.dim\..": "res=i64",
    r"cos|exp2|log|rcp|rsq|sin|sqrt|tanh|fmed3": "arg,src0,src1,src2,res=f32",
    r"read(first)?lane|permlanex16|update\.dpp": "old,src,src0,res=f32 src1,src2=i32",
    r".*\.tr6\.b96": "res=3xi32",
    r".*\.tr(16)?\.b128": "res=8xf16",
    r".*\.tr16\.b64": "res=4xf16",
    r".*\.tr[48]?\.b64": "res=2xi32",
    r"load(\.async)?\.to\.lds": "globalPtr=!llvm.ptr<1>",
    r"make\.buffer\.rsrc": "base=!llvm.ptr<1> numRecords=i64 res=!llvm.ptr<8>",
    r".*buffer\.atomic\.f.*": "vdata,res=f32",
    r".*buffer\.atomic\..*": "vdata,src,cmp,res=i32",
    r".*buffer\.(load|store)": "vdata,res=4xf32",
    r"mfma\.scale\..*": "a,b=8xi32",
    r"wmma\.scale.*\.f4": "a=16xi32 b=8xi32 c,res=16xf32",
    r"wmma\.scale.*": "a,b=16xi32 c,res=8xf32",
    r"wmma\.bf16f32\..*": "a,b=16xbf16 c=8xf32 res=8xbf16",
    r"wmma\.(b?f16)\.16x16x16\.\1": "a,b,c,res=16x{input}",
    r"wmma\.f32\.16x16x16\.b?f16": "a,b=16x{input} c,res=8xf32",
    r"wmma\.i32\.16x16x16\.iu.": "a,b={doubled} c,res=8xi32",
    r"wmma\..*": "a,b={dense} c,res=8x{output}",
    r"swmmac\..*": "a={sparse} b={dense} c,res=8x{output} index=i32",
}
# Operands that LLVM wants as constants.
CONSTANT_OPERANDS = {
    r"ds_swizzle": {"offset": 31},
    r"raw\.ptr\.buffer\.load(\.async)?\.lds": {"size": 4, "offset": 16, "aux": 1},
    r"raw\..*": {"aux": 1},
    r".*mfma.*": {"immediate": 0},
}
# The two values to try, where 0 and 1 will not do.
NUMBERS = {"size": (2, 4), "offset": (0, 16), "id": (-1, 1), "rowMask": (15, 3), "bankMask": (15, 5), "cpol": (0, 8)}
SCALARS = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64", "ptr": "!llvm.ptr"}


@cache
def instances(version):
    known = catalog(version)
    names = (name for name in known.op_names() if name.startswith("rocdl.") and name not in NEVER_LOWERED)
    return {name: _functions(known, known.op(name)) for name in names}


def _functions(known, spec):
    operands, result = _types(spec, known.version)
    constants = _look_up(CONSTANT_OPERANDS, spec) or {}
    parameters, lines = [], []
    for at, (name, type_) in enumerate(operands):
        if name in constants:
            lines.append(f"%v{at} = llvm.mlir.constant({constants[name]} : {type_}) : {type_}")
        else:
            parameters.append(f"%v{at}: {type_}")
    values = ", ".join(f"%v{at}" for at in range(len(operands)))
    signature = f"({', '.join(type_ for _, type_ in operands)}) -> ({result})"
    return [
        "\n  ".join(
            [
                f"llvm.func @{spec.name}.{number}({', '.join(parameters)}){f' -> {result}' if result else ''} {{",
                *lines,
                f'{"%r = " * bool(result)}"{spec.name}"({values}) {f"<{{{properties}}}> " * bool(properties)}: {signature}',
                f"llvm.return %r : {result}" if result else "llvm.return",
            ]
        )
        + "\n}"
        for number, properties in enumerate(_properties(known, spec))
    ]


def _look_up(table, spec):
    return next((value for key, value in table.items() if re.fullmatch(key, spec.name.removeprefix("rocdl."))), None)


def _types(spec, version):
    """Each operand's name and type, and the result's type or nothing."""
    given = {}
    for entry in (_look_up(OPEN_TYPES, spec) or "").format(**_fragments(spec.name)).split():
        names, _, type_ = entry.partition("=")
        given |= dict.fromkeys(names.split(","), f"vector<{type_}>" if type_[0].isdigit() else type_)
    signature = spec.intrinsic and signature_of(spec.intrinsic.name, version)
    immediates = spec.intrinsic.immediates.values() if spec.intrinsic else ()
    parameters = [each for at, each in enumerate(signature.parameters if signature else ()) if at not in immediates]
    names = list(spec.operands)
    if names == ["args"]:
        names = ["a", "b", "c", *["index"] * ("smfmac" in spec.name)]
        names += ["immediate"] * (len(parameters) - len(names))

    def choose(name, declared, spelled, at):
        fixed = name in declared and declared[name].constraint.only_type
        return str(fixed or given.get(name) or _from_llvm(spelled[at]))

    operands = [(name, choose(name, spec.operands, parameters, at)) for at, name in enumerate(names)]
    return operands, "".join(choose(name, spec.results, signature and signature.results, 0) for name in spec.results)


def _fragments(name):
    """What each of 32 lanes holds of a matrix with 16 rows."""
    if not (match := re.match(r"rocdl\.s?wmmac?\.(b?f16|.32)\w*\.16x16x(\d+)\.([a-z]+(\d+))", name)):
        return {}
    output, depth, element, width = match[1], int(match[2]), match[3], int(match[4])
    if depth <= 32 and (depth == 16 or "swmmac" in name):  # older than LLVM's use of bfloat
        output, element = (each.replace("bf16", "i16") for each in (output, element))

    def holding(count):
        words = count * width // 32
        return f"{count}x{element}" if width >= 16 else f"{words}xi32" if words > 1 else "i32"

    shares = {"doubled": holding(depth), "dense": holding(depth // 2), "sparse": holding(depth // 4)}
    return {"input": element, "output": output, **shares}


def _from_llvm(spelled):
    if match := re.fullmatch(r"<(\d+) x (.*)>", spelled):
        return f"vector<{match[1]}x{_from_llvm(match[2])}>"
    return SCALARS.get(spelled) or re.sub(r"ptr addrspace\((\d+)\)", r"!llvm.ptr<\1>", spelled)


def _properties(known, spec):
    """No two attributes take their second value in just the same choices, so a swapped pair shows."""
    if "range" in spec.attributes:
        return ["", "range = #llvm.constant_range<i32, 0, 65>"]
    declared = [each for each in spec.attributes.values() if each.constraint.type]
    return [
        ", ".join(
            f"{each.name} = {_value(known, each, second)}"
            for at, each in enumerate(declared, 1)
            if (second := bool(at & choice)) or each.required
        )
        for choice in (0, *(1 << bit for bit in range(len(declared).bit_length())))
    ]


def _value(known, attribute, second):
    constraint = attribute.constraint
    if not constraint.syntax.startswith("#"):
        return f"{NUMBERS.get(attribute.name, (0, 1))[second]} : {constraint.type}"
    value = known.value(constraint.syntax)
    keyword = list(known.enum(value.parameters["value"].detail).cases)[second]
    return (
        f"#rocdl<{value.name.partition('.')[2]} {keyword}>" if value.format == "$value" else f"{value.name}<{keyword}>"
    )
