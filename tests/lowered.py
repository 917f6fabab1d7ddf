"""Lowers snippets, and has LLVM verify whatever comes out."""

from textwrap import dedent

from llvmlite import binding as llvm

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.preview import lower
from snippets import in_function


def preview(text, emit="llvm", version=None):
    result = lower(Document(dedent(text), version), emit)
    for module in result.modules if emit == "llvm" else ():
        llvm.parse_assembly(module.text, llvm.create_context()).verify()
    return result


def lowered(text, emit="llvm", version=None):
    (module,), problems = preview(text, emit, version)
    assert not problems
    return module.text


def instructions(body, arguments="", version=None):
    """Those of a function with this body, less its `ret`."""
    lines = lowered(in_function(body, arguments), version=version).split("\n")
    return [line.strip() for line in lines if line.startswith("  ")][:-1]


def problems_of(text, version=None):
    return [(problem.range.start.line, problem.message) for problem in preview(text, version=version).problems]
