"""What can be wrong with a statement, and the stable codes that name it."""

from __future__ import annotations

import logging
from enum import IntEnum, StrEnum
from typing import NamedTuple

from .limits import TOO_DEEP

Span = tuple[int, int]  # offsets into a statement's text


class Severity(IntEnum):
    """Numbered as in LSP."""

    ERROR = 1
    WARNING = 2
    INFO = 3
    HINT = 4


class Code(StrEnum):
    """Users filter on these values, so they never change. `docs/diagnostics.md` explains each."""

    SYNTAX = "syntax"
    UNKNOWN_OP = "unknown-op"
    UNDEFINED_ALIAS = "undefined-alias"
    UNDEFINED_VALUE = "undefined-value"
    UNDEFINED_BLOCK = "undefined-block"
    UNDEFINED_SYMBOL = "undefined-symbol"
    REDEFINITION = "redefinition"
    TYPE_MISMATCH = "type-mismatch"
    DOMINANCE = "dominance"
    TERMINATOR = "terminator"
    BRANCH = "branch"
    REGION = "region"
    PARENT = "parent"
    OPERAND = "operand"
    RESULT = "result"
    ATTRIBUTE = "attribute"
    INVALID_OP = "invalid-op"
    STORE_ASYNC_SCOPE = "store-async-scope"
    STORE_ASYNC_MMIO_SCOPE = "store-async-mmio-scope"
    STORE_ASYNC_MMIO_MULTIMEM = "store-async-mmio-multimem"
    FENCE_ORDER = "fence-order"
    FENCE_PROXY_KIND = "fence-proxy-kind"
    FENCE_PROXY_SPACE = "fence-proxy-space"
    FENCE_PROXY_DIRECTION = "fence-proxy-direction"
    INTRINSIC_RESULT = "intrinsic-result"
    INTRINSIC_SIGNATURE = "intrinsic-signature"
    INTRINSIC_TYPES = "intrinsic-types"
    UNKNOWN_INTRINSIC = "unknown-intrinsic"
    CONSTANT_OPERAND = "constant-operand"
    TRANSFER_SIZE = "transfer-size"
    UNTRANSLATABLE_OP = "untranslatable-op"
    OUTSIDE_FUNCTION = "outside-function"
    UNKNOWN_ATTRIBUTE = "unknown-attribute"
    MISPLACED_ATTRIBUTE = "misplaced-attribute"
    ATTRIBUTE_VALUE = "attribute-value"
    NOT_ON_CHIP = "not-on-chip"
    OTHER_VENDOR = "other-vendor"
    NO_COMMON_CHIP = "no-common-chip"
    WAVE_SIZE = "wave-size"
    SYNC_SCOPE = "sync-scope"
    UNKNOWN_CHIP = "unknown-chip"
    PTX_VERSION = "ptx-version"
    ADDRESS_SPACE_CAST = "address-space-cast"
    CONSTANT_WRITE = "constant-write"
    LOCAL_ATOMIC = "local-atomic"
    ALLOCA_ADDRESS_SPACE = "alloca-address-space"
    WRONG_ADDRESS_SPACE = "wrong-address-space"
    GLOBAL_ADDRESS_SPACE = "global-address-space"
    SHARED_INITIALIZER = "shared-initializer"
    UNDER_ALIGNED = "under-aligned"
    MISALIGNED_ADDRESS = "misaligned-address"
    ASM_PLACEHOLDER = "asm-placeholder"
    ASM_CONSTRAINT = "asm-constraint"
    ASM_OPERAND_TYPE = "asm-operand-type"
    ASM_IMMEDIATE = "asm-immediate"
    ASM_SYNTAX = "asm-syntax"
    ASM_MEMORY_CLOBBER = "asm-memory-clobber"
    ASM_DELETED = "asm-deleted"
    ASM_MISCOMPILED = "asm-miscompiled"
    WGMMA_WITHOUT_FENCE = "wgmma-without-fence"
    WGMMA_WITHOUT_COMMIT = "wgmma-without-commit"
    WGMMA_WITHOUT_WAIT = "wgmma-without-wait"
    WGMMA_BLOCK_SIZE = "wgmma-block-size"
    MBARRIER_NOT_INITIALISED = "mbarrier-not-initialised"
    MIXED_CTA_GROUPS = "mixed-cta-groups"
    COPY_WITHOUT_COMMIT = "copy-without-commit"
    TENSOR_MEMORY_LEAK = "tensor-memory-leak"
    WAIT_WITHOUT_ARRIVE = "wait-without-arrive"
    MBARRIER_RANGE = "mbarrier-range"
    BARRIER_RANGE = "barrier-range"
    TENSOR_MEMORY_COLUMNS = "tensor-memory-columns"
    COPY_SIZE = "copy-size"
    LANE_RANGE = "lane-range"
    CONSTANT_OUT_OF_RANGE = "constant-out-of-range"
    LAUNCH_BOUND = "launch-bound"
    LAUNCH_BOUND_CONFLICT = "launch-bound-conflict"
    LAUNCH_SIZE = "launch-size"
    LAUNCH_MISMATCH = "launch-mismatch"
    REGISTER_COUNT_UNKNOWN = "register-count-unknown"
    REGISTER_COUNT_DIRECTION = "register-count-direction"
    SHARED_MEMORY_SIZE = "shared-memory-size"
    CONSTANT_MEMORY_SIZE = "constant-memory-size"
    PARAMETER_SIZE = "parameter-size"
    FOREIGN_DIALECT = "foreign-dialect"
    LIMIT = "limit"
    NOT_CHECKED = "not-checked"
    CANNOT_LOWER = "cannot-lower"
    CANNOT_MIGRATE = "cannot-migrate"
    BACKEND_NOTE = "backend-note"
    BACKEND_FAILURE = "backend-failure"
    PTXAS_ERROR = "ptxas-error"
    PTXAS_ADVISORY = "ptxas-advisory"
    HOST_CODE = "host-code"
    SETTING = "setting"
    EXPECTATION = "expectation"
    INTERNAL = "internal"


class Problem(NamedTuple):
    span: Span
    code: Code
    message: str
    severity: Severity = Severity.ERROR
    to_next_token: bool = False  # MLIR reports it at the token after the span, so it is shown as far as that


class InvalidError(Exception):
    """Ends the parsing or checking of one statement."""

    def __init__(self, span: Span, message: str, code: Code = Code.SYNTAX, to_next_token: bool = False) -> None:
        super().__init__(message)
        self.problem = Problem(span, code, message, Severity.ERROR, to_next_token)

    def moved(self, offset: int, limit: int) -> InvalidError:
        """The same error, found in a piece of text that lies from `offset` to `limit` in a larger one."""
        (start, end), code, message, _, to_next_token = self.problem
        return InvalidError((min(start + offset, limit), min(end + offset, limit)), message, code, to_next_token)


def contained(error: Exception, span: Span) -> Problem:
    """What to tell the user when work on one statement raised. A fault of ours never spreads further."""
    if isinstance(error, InvalidError):
        return error.problem
    if isinstance(error, RecursionError):
        return Problem(span, Code.LIMIT, TOO_DEEP)
    logging.getLogger(__name__).debug("internal fault", exc_info=error)
    return Problem(span, Code.INTERNAL, f"mlir-gpu failed on this op ({error!r}); please report it", Severity.INFO)
