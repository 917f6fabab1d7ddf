"""A function for each variant of the NVVM matrix ops. They are in generic form, which changes least between versions."""

from collections import defaultdict
from itertools import product

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import SMALL_FLOATS, WMMA_VARIANTS, wmma_fragment

GENERIC, GLOBAL, SHARED, TENSOR = "!llvm.ptr", "!llvm.ptr<1>", "!llvm.ptr<3>", "!llvm.ptr<6>"
HALVES = "vector<2xf16>"
LAYOUTS, GROUPS, FLAG = ("row", "col"), ("cta_1", "cta_2"), (None, True)
COLLECTORS = ("discard", "lastuse", "fill", "use")


def instances(version):
    found = defaultdict(list)
    for family in (_moves, _wmma, _dense, _sparse, _block_scaled, _wgmma, _tensor_memory, _tcgen05_mma, _compression):
        for name, fields in family(catalog(version).since):
            if catalog(version).op(f"nvvm.{name}"):
                same = found[f"nvvm.{name}"]
                same.append(function(version, name, fields, f"{name.replace('.', '_')}_{len(same)}"))
    return dict(found)


def function(version, name, fields, symbol="f"):
    """`fields` gives an operand or result its type or types, and an attribute its value. `0 : i32` is a constant."""
    spec = catalog(version).op(f"nvvm.{name}")
    groups = [_listed(fields.get(operand)) for operand in spec.operands]
    operands = [each for group in groups for each in group]
    results = ", ".join(fields[result] for result in spec.results)
    properties = [
        f"{key} = {_attribute(version, declared.constraint, fields[key])}"
        for key, declared in spec.attributes.items()
        if fields.get(key) is not None
    ]
    if "AttrSizedOperandSegments" in spec.traits:
        properties.append(f"operandSegmentSizes = array<i32: {', '.join(str(len(group)) for group in groups)}>")
    types = [each.rpartition(" : ")[2] for each in operands]
    parameters = ", ".join(f"%v{at}: {each}" for at, each in enumerate(operands) if " : " not in each)
    lines = [f"%v{at} = llvm.mlir.constant({each}) : {types[at]}" for at, each in enumerate(operands) if " : " in each]
    lines.append(
        f"{f'%r:{len(spec.results)} = ' if results else ''}"
        f'"{spec.name}"({", ".join(f"%v{at}" for at in range(len(operands)))})'
        + f" <{{{', '.join(properties)}}}>" * bool(properties)
        + f" : ({', '.join(types)}) -> ({results})"
    )
    for at, result in enumerate(spec.results):
        if fields[result] != struct(["i32"]):  # which MLIR demands of `wmma.load`, though its intrinsic gives an i32
            lines.append(f"llvm.store volatile %r#{at}, %out : {fields[result]}, !llvm.ptr<1>")
    body = "".join(f"  {line}\n" for line in lines)
    return f"llvm.func @{symbol}(%out: !llvm.ptr<1>{parameters and ', '}{parameters}) {{\n{body}  llvm.return\n}}\n"


def _listed(types):
    return [types] if isinstance(types, str) else [str(each) for each in types or ()]


def _attribute(version, constraint, value):
    if value is True:
        return "unit" if constraint.syntax == "unit" else "true"
    if isinstance(value, int):
        return f"{value} : {constraint.type}"
    if isinstance(value, tuple):
        value = ", ".join(f"{axis} = {size}" for axis, size in zip("mnk", value, strict=False))
    if "<" in catalog(version).value(constraint.syntax).format:
        return f"{constraint.syntax}<{value}>"
    return f"#nvvm<{constraint.syntax.removeprefix('#nvvm.')} {value}>"


def struct(types):
    return f"!llvm.struct<({', '.join(map(str, types))})>"


def each(name, **choices):
    """An op for every combination of the choices that are given as tuples of alternatives."""
    varied = {key: value for key, value in choices.items() if isinstance(value, tuple) and key != "shape"}
    for chosen in product(*varied.values()):
        yield name, choices | dict(zip(varied, chosen, strict=True))


def _moves(since):
    padded = ("b8x16.b4x16_p64", "b8x16.b6x16_p32")
    for count in (1, 2, 4):
        loads = {"ptr": SHARED, "num": count, "res": struct(["i32"] * count) if count > 1 else "i32"}
        yield from each("ldmatrix", **loads, shape=(8, 8), layout=LAYOUTS, eltType="b16")
        yield from each("ldmatrix", **loads, shape=(8, 16), layout="row", eltType=padded)
        if count > 1:
            yield from each(
                "ldmatrix", **loads | {"num": count // 2}, shape=(16, 16), layout="col", eltType=("b8", *padded)
            )
        yield from each("stmatrix", ptr=SHARED, sources=["i32"] * count, shape=(8, 8), layout=LAYOUTS, eltType="b16")
        yield from each("stmatrix", ptr=SHARED, sources=["i32"] * count, shape=(16, 8), layout="col", eltType="b8")
    yield from each("movmatrix", src="i32", dst="i32", shape=(8, 8), eltType="b16")


def _wmma(since):
    for shape, variants in WMMA_VARIANTS.items():
        sizes = dict(zip("mnk", shape, strict=True))
        for element, accumulators in variants.items():
            a, b = (wmma_fragment(shape, matrix, element) for matrix in "ab")
            loaded = [("a", element, a, SHARED), ("b", element, b, GENERIC)]
            for accumulator in accumulators:
                c = wmma_fragment(shape, "c", accumulator)
                loaded.append(("c", accumulator, c, GLOBAL))
                yield from each(
                    "wmma.store",
                    **sizes,
                    ptr=GLOBAL,
                    args=c.registers,
                    stride="i32",
                    layout=LAYOUTS,
                    eltype=accumulator,
                )
                yield from each(
                    "wmma.mma", **sizes, args=a.registers + b.registers + c.registers, res=struct(c.registers),
                    layoutA=LAYOUTS, layoutB="col", eltypeA=element, eltypeB=accumulator,
                )  # fmt: skip
            for matrix, type_, fragment, pointer in loaded:
                result = "f64" if _listed(fragment.registers) == ["f64"] else struct(fragment.registers)
                yield from each(
                    "wmma.load",
                    **sizes,
                    ptr=pointer,
                    stride="i32",
                    res=result,
                    layout=LAYOUTS,
                    eltype=type_,
                    frag=matrix,
                )


def fragments(shape, element, accumulator, sparse=False, bits=None):
    """Of an `nvvm.mma.*` op, other than the `m8n8k4` ones. Each of a warp's threads holds an equal share."""
    m, n, k = shape
    bits = bits or {"tf32": 32, "f16": 16, "bf16": 16, "s4": 4, "u4": 4, "b1": 1}.get(element, 8)
    register = HALVES if element == "f16" else "i32"
    sums = [HALVES] * (m * n // 64) if accumulator == "f16" else [accumulator] * (m * n // 32)
    return {
        "shape": shape,
        "multiplicandAPtxType": element,
        "operandA": [register] * (m * k * bits // (2048 if sparse else 1024)),
        "operandB": [register] * (n * k * bits // 1024),
        "operandC": sums,
        "res": struct(sums),
    }


def _dense(since):
    def mma(shape, element, accumulator, others=None, **more):
        fields = fragments(shape, element, accumulator) | {"layoutA": "row", "layoutB": "col"} | more
        return each("mma.sync", **fields, multiplicandBPtxType=others or element)

    for depth in (1, 2):
        yield from mma((16, 8, 4 * depth), "tf32", "f32")
        for element, accumulator in (("bf16", "f32"), ("f16", "f16"), ("f16", "f32")):
            yield from mma((16, 8, 8 * depth), element, accumulator)
        for element, accumulator in product(SMALL_FLOATS[:2], ("f16", "f32")) if since("2026-08") else ():
            yield from mma((16, 8, 16 * depth), element, accumulator, SMALL_FLOATS[:2])
    for m, depth in ((8, 1), (16, 1), (16, 2)):
        for k, pair in ((16, ("s8", "u8")), (32, ("s4", "u4"))):
            for element in pair:
                yield from mma((m, 8, k * depth), element, "i32", pair, intOverflowBehavior=("wrapped", "satfinite"))
        yield from mma((m, 8, 128 * depth), "b1", "i32", b1Op=("xor_popc", "and_popc"))
    yield from mma((8, 8, 4), "f64", "f64", operandA="f64", operandB="f64")
    halves, floats = [HALVES] * 4, ["f32"] * 8
    for c, d in ((halves, halves), (halves, floats), (floats, floats)):
        registers = {"operandA": [HALVES] * 2, "operandB": [HALVES] * 2, "operandC": c, "res": struct(d)}
        yield from mma((8, 8, 4), "f16", "f16", **registers, layoutA=LAYOUTS, layoutB=LAYOUTS)


SELECTION = {"sparseMetadata": "i32", "sparsitySelector": "0 : i32"}


def _sparse(since):
    def mma(k, element, accumulator, others=None, **more):
        fields = fragments((16, 8, k), element, accumulator, sparse=True) | SELECTION | {"orderedMetadata": FLAG} | more
        if element in SMALL_FLOATS and not since("2026-08"):
            fields |= {"operandA": ["i32"] * 2, "operandB": ["i32"] * 2}
        return each("mma.sp.sync", **fields, multiplicandBPtxType=others or element)

    for depth in (1, 2):
        yield from mma(8 * depth, "tf32", "f32")
        for element, accumulator in (("bf16", "f32"), ("f16", "f16"), ("f16", "f32")):
            yield from mma(16 * depth, element, accumulator)
        for k, pair in ((32, ("s8", "u8")), (64, ("s4", "u4"))):
            yield from mma(k * depth, pair[depth - 1], "i32", pair, intOverflowBehavior=("wrapped", "satfinite"))
    if since("2026-08"):  # MLIR 22 accepts these only with too few registers for their intrinsics
        yield from mma(64, "e4m3", "f32", SMALL_FLOATS[:2])
        for element, accumulator in product(SMALL_FLOATS, ("f16", "f32")):
            yield from mma(64, element, accumulator, ("e5m2", "e2m1"), orderedMetadata=True, kind="f8f6f4")


SCALES = {
    f"{part}{side}{suffix}": type_
    for side in "AB"
    for part, suffix, type_ in (("scale", "Data", "i32"), ("byteId", "", "0 : i16"), ("threadId", "", "0 : i16"))
}


def _block_scaled(since):
    four_bit = [("mxf4", "x2", "ue8m0"), ("mxf4nvf4", "x2", "ue8m0"), ("mxf4nvf4", "x4", "ue4m3")]
    four_bit += [("mxf4nvf4", "x4", "ue8m0")] * since("2026-08")
    variants = [(8, element, ("e4m3", "e2m3"), "mxf8f6f4", "x1", "ue8m0") for element in SMALL_FLOATS]
    variants += [(4, "e2m1", "e2m1", *scaling) for scaling in four_bit]
    for sparse, (bits, a, b, kind, size, format_) in product((False, True), variants):
        yield from each(
            "mma.sp.block_scale" if sparse else "mma.block_scale",
            **fragments((16, 8, (512 if sparse else 256) // bits), a, "f32", sparse, bits), **SELECTION, **SCALES,
            multiplicandBPtxType=b, kind=kind, scaleVecSize=size, blockScaleFormat=format_, orderedMetadata=True,
        )  # fmt: skip


def _wgmma(since):
    def mma(n, k, a, d, **more):
        sums = struct({"f16": ["i32"] * (n // 4), "f32": ["f32"] * (n // 2), "s32": ["i32"] * (n // 2)}[d])
        fields = {"typeA": a, "typeB": a, "typeD": d, "scaleD": "one", "scaleA": "one", "scaleB": "one"}
        fields |= {"layoutA": "row", "layoutB": "col", "descriptorA": "i64", "descriptorB": "i64"}
        return each("wgmma.mma_async", **fields | more, shape=(64, n, k), inouts=sums, results=sums)

    yield from mma(8, 16, "f16", "f32", layoutA=LAYOUTS, layoutB=LAYOUTS)
    yield from mma(16, 16, "f16", "f16", scaleD=("zero", "one"))
    yield from mma(64, 16, "bf16", "f32")
    yield from mma(8, 8, "tf32", "f32", scaleA=("one", "neg"), scaleB=("one", "neg"))
    yield from mma(16, 32, "e4m3", "f32", typeB=("e4m3", "e5m2"))
    yield from mma(8, 32, "s8", "s32", typeB="u8", satfinite=(None, "wrapped", "satfinite"))
    yield from each("wgmma.fence.aligned")
    yield from each("wgmma.commit.group.sync.aligned")
    yield from each("wgmma.wait.group.sync.aligned", group=(0, 3))


def _tensor_memory(since):
    flag = FLAG if since("2026-11") else None
    masks = (None, "i16", "i32") if since("2026-11") else (None, "i16")
    yield from each("tcgen05.alloc", addr=(GENERIC, SHARED), nCols="i32", group=GROUPS, isExclusive=flag)
    yield from each("tcgen05.dealloc", taddr=TENSOR, nCols="i32", group=GROUPS, isExclusive=flag)
    yield from each("tcgen05.relinquish_alloc_permit", group=(None, *GROUPS))
    yield from each("tcgen05.commit", addr=(GENERIC, SHARED), multicastMask=masks, group=GROUPS, smem_a_read=flag)
    yield from each("tcgen05.shift", taddr=TENSOR, group=GROUPS)
    yield from each("tcgen05.fence", kind=("before", "after"))
    yield from each("tcgen05.wait", kind=("load", "store"))
    copies = {"128x256b": None, "4x256b": None, "128x128b": "none", "32x128b": "warpx4"}
    for shape, multicast in (copies | {"64x128b": ("warpx2_02_13", "warpx2_01_23")}).items():
        yield from each(
            "tcgen05.cp", taddr=TENSOR, smem_desc="i64", shape=f"shape_{shape}", multicast=multicast, group=GROUPS,
            srcFormat=(None, "b6x16_p32", "b4x16_p64"),
        )  # fmt: skip
    for shape, fewest in {"16x64b": 1, "16x128b": 2, "16x256b": 4, "32x32b": 1, "16x32bx2": 1}.items():
        place = {"shape": f"shape_{shape}", "offset": "2 : i64" if shape == "16x32bx2" else None}
        data = ("i32" if fewest == 1 and not since("2026-08") else f"vector<{fewest}xi32>", "vector<16xi32>")
        yield from each("tcgen05.ld", **place, tmemAddr=TENSOR, res=data, pack=FLAG)
        yield from each("tcgen05.st", **place, tmemAddr=TENSOR, val=data, unpack=FLAG)
        for type_, flag in (("i32", None), ("f32", FLAG)) if "x32b" in shape else ():
            yield from each(
                "tcgen05.ld.red", **place, addr=TENSOR, data=f"vector<4x{type_}>", redVal=type_, op=("min", "max"),
                abs=flag, nan=flag,
            )  # fmt: skip
    yield from each(
        "tcgen05.mma_smem_desc", startAddr=("i32", "70000 : i32"), leadingDimOffset=("i32", "0 : i32"),
        strideDimOffset="64 : i32", baseOffset=("i8", "-1 : i8"), leadingDimMode=("i1", "1 : i1"), swizzleMode="i8",
        res="i64",
    )  # fmt: skip


def _tcgen05_mma(since):
    common = {"matrixD": TENSOR, "matrixA": ("i64", TENSOR), "matrixB": "i64", "idesc": "i32", "enableInputD": "i1"}
    common |= dict.fromkeys(("sparseMetadata", "decompressBMetadata", "scaleA", "scaleB"), TENSOR)
    kinds = ("f16", "tf32", "f8f6f4", "i8", *["ti16"] * since("2026-11"))
    groups = [
        {"ctaGroup": group, "disableOutputLane": (None, f"vector<{lanes}xi32>")}
        for group, lanes in zip(GROUPS, (4, 8), strict=True)
    ]
    collectors = [
        {"collectorOp": a, "collectorOpA": a, "collectorOpB": b}
        for a, b in zip(COLLECTORS, COLLECTORS[::-1], strict=True)
    ]
    scalings = {"mxf8f6f4": (None, "block32"), "mxf4": ("default", "block32"), "mxf4nvf4": ("block16", "block32")}
    for sp in ("", ".sp"):
        for group in groups:
            plain = common | group | {"kind": "f16", "scaleInputD": (None, "3 : i64")}
            yield from each(f"tcgen05.mma{sp}", **plain)
            yield from each(f"tcgen05.mma{sp}", **plain | {"matrixA": TENSOR}, aShift=True)
        for at, kind in enumerate(kinds):
            usage = common | collectors[at % 4] | {"kind": kind}
            yield from each(f"tcgen05.mma{sp}", **usage, ctaGroup="cta_1")
            yield from each(f"tcgen05.mma.ws{sp}", **usage, zeroColMask=(None, "i64"), collectorBBuffer=f"b{at % 4}")
        for at, (kind, blocks) in enumerate(scalings.items()):
            usage = common | collectors[at] | {"ctaGroup": GROUPS[at % 2]}
            yield from each(f"tcgen05.mma{sp}.block_scale", **usage, kind=kind, blockScale=blocks)
    for group, usage in zip(groups, collectors[1:], strict=False):
        yield from each("tcgen05.mma.decompress_b", **common, **group, **usage)
        yield from each(
            "tcgen05.mma.block_scale.decompress_b", **common, **usage, ctaGroup=group["ctaGroup"],
            blockScale=(None, "block32"),
        )  # fmt: skip


def _compression(since):
    for dense, kept, index_bits, metadata in (
        ("vector<8xi8>", "vector<4xi8>", 2, ("i32", "vector<1xi32>")),
        ("vector<32xi16>", "vector<16xi16>", 4, "vector<2xi32>"),
    ):
        fields = {"data": dense, "compressed_data": kept, "idxSize": index_bits, "metadata": metadata}
        yield from each("sparse.compress", **fields, spDesc="i32")
        yield from each("sparse.decompress", **fields, numTgt=4)
