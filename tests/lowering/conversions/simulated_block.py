"""Runs a kernel's LLVM IR on the host: one thread for each of a block's, with the vendors' intrinsics in Python."""

import ctypes
import re
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from math import prod

from llvmlite import binding as llvm

_PATIENCE = 20  # seconds, after which a thread that waits for another has hung
_GARBAGE = 0x5A5A5A5A  # what reading a lane that does not exist gives
_HANDLER = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint32] * 5)
_DECLARATION = re.compile(
    r"^declare .*?(\{.*\}|\w+) @((?:llvm\.nvvm|llvm\.amdgcn|__ockl)[\w.]+)\((.*)\).*", re.MULTILINE
)
_RETURNS = {
    "void": "ret void",
    "i64": "ret i64 %all",
    "i32": "ret i32 %i32",
    "float": "ret float %float",
    **{
        f"{{ {type_}, i1 }}": f"%one = insertvalue {{ {type_}, i1 }} poison, {type_} %{type_}, 0\n"
        f"%both = insertvalue {{ {type_}, i1 }} %one, i1 %flag, 1\nret {{ {type_}, i1 }} %both"
        for type_ in ("i32", "float")
    },
}


class Block:
    """`names` are the intrinsics in the order of their numbers. A result's bit 32 is its flag."""

    def __init__(self, names, size, lanes, position):
        self.names, self.size, self.lanes, self.position = names, size, lanes, position
        self.barrier = threading.Barrier(prod(size), timeout=_PATIENCE)
        self.offers, self.lock = defaultdict(Future), threading.Lock()
        self.me, self.failures = threading.local(), []

    def enter(self, thread):
        self.me.thread, self.me.lane, self.me.barriers, self.me.exchanges = thread, thread % self.lanes, 0, 0

    def handle(self, number, *arguments):
        try:
            return self.intrinsic(self.names[number], *arguments)
        except Exception as error:  # it cannot pass through the kernel's frames
            self.failures.append(error)
            return 0

    def intrinsic(self, name, first, second, third, fourth):
        me, axis = self.me, "xyz".find(name[-1])
        if re.search(r"\.tid\.|workitem", name):
            return me.thread // prod(self.size[:axis]) % self.size[axis]
        if re.search(r"\.ctaid\.|workgroup", name):
            return self.position[axis]
        if re.search(r"ntid|local_size", name):
            return self.size[axis if "ntid" in name else first]
        if re.search("warpsize|wavefrontsize", name):
            return self.lanes
        if re.search("laneid|mbcnt", name):
            return me.lane
        if "barrier" in name:
            me.barriers, me.exchanges = me.barriers + 1, 0
            return self.barrier.wait()
        if "bpermute" in name:
            return self.exchange(second, first // 4 % self.lanes)
        if "swizzle" in name:
            return self.exchange(first, me.lane ^ (second >> 10))
        if "readlane" in name:
            return self.exchange(first, second)
        if "activemask" in name:
            return 2**32 - 1
        mode = re.search(r"shfl\.sync\.(\w+)", name)[1]
        source = {"bfly": me.lane ^ third, "up": me.lane - third, "down": me.lane + third, "idx": third}[mode]
        valid = source >= fourth if mode == "up" else source <= fourth
        assert first >> me.lane & 1, "a lane must be in its own mask"
        return self.exchange(second, source if valid else me.lane) | valid << 32

    def exchange(self, value, lane):
        """Lanes that trade values have made equally many exchanges since the last barrier."""
        me = self.me
        me.exchanges += 1
        source = me.thread - me.lane + lane
        with self.lock:
            mine, theirs = (self.offers[thread, me.barriers, me.exchanges] for thread in (me.thread, source))
        mine.set_result(value)
        return theirs.result(_PATIENCE) if source < prod(self.size) else _GARBAGE


def _for_host(text, names):
    def stand_in(found):
        types = re.findall(r"(?:^|, )(\w+)", found[3])
        names.append(found[2])
        words = [f"i32 %w{at}" for at in range(len(types))] + ["i32 0"] * (4 - len(types))
        lines = [
            f"define {found[1]} @{found[2]}({', '.join(f'{type_} %p{at}' for at, type_ in enumerate(types))}) {{",
            *(f"%w{at} = bitcast {type_} %p{at} to i32" for at, type_ in enumerate(types)),
            "%handler = load ptr, ptr @handler",
            f"%all = call i64 %handler(i32 {len(names) - 1}, {', '.join(words)})",
            "%i32 = trunc i64 %all to i32\n%float = bitcast i32 %i32 to float\n%flag = icmp ugt i64 %all, 4294967295",
            _RETURNS[found[1]],
        ]
        return "\n".join(lines) + "\n}"

    text = re.sub(r"^target .*|(ptx|amdgpu)_kernel", "", _DECLARATION.sub(stand_in, text), flags=re.MULTILINE)
    return re.sub(r"@llvm\.(nvvm|amdgcn)", r"@\1", text) + "\n@handler = global ptr null"


def run(text, kernel, arguments, size, lanes, positions=((0, 0, 0),)):
    """Runs the blocks at these positions one after another. The arguments are addresses and indices."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    names = []
    module = llvm.parse_assembly(_for_host(text, names), llvm.create_context())
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine(opt=0))
    engine.finalize_object()
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(arguments))(engine.get_function_address(kernel))
    slot = ctypes.c_void_p.from_address(engine.get_global_value_address("handler"))

    def thread(number):
        block.enter(number)
        function(*arguments)

    for position in positions:
        block = Block(names, size, lanes, position)
        handler = _HANDLER(block.handle)
        slot.value = ctypes.cast(handler, ctypes.c_void_p).value
        with ThreadPoolExecutor(prod(size)) as pool:
            list(pool.map(thread, range(prod(size))))
        assert not block.failures
