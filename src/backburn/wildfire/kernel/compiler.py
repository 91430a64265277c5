"""The decorators of the kernel, and its cache on disk."""

import gc
import hashlib
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import compiler, errors, event, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger("backburn")
_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"afn", "arcp", "contract", "nsz"},  # not "ninf": infinity means "never"
    "_nrt": False,  # the kernel allocates nothing, so it needs no reference counts
    "no_cfunc_wrapper": True,
}
# The layers above all compiled code, which can be edited without compiling it again.
_NEVER_COMPILED = (
    *("files", "view", "env", "batch", "vector", "text", "entry"),
    *("play", "report", "study", "bench"),
)


def _widened(argument: Any) -> Any:
    """Or numba would compile a copy of a function for every literal and every width of number."""
    argument = unliteral(argument)
    if isinstance(argument, types.Float):
        return types.float64
    if isinstance(argument, types.Integer | types.IntEnumMember) and argument != types.uint64:
        return types.int64
    return argument


class _Unoptimised(JITCodeLibrary):
    """Code that is only ever linked into an entry, which is then optimised once, as a whole.

    numba would optimise each function and emit machine code for it, with all that it calls.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def compiled(function: Function) -> Function:
    """Machine code when the kernel calls it, and the plain function when Python does."""
    return _register(function, inline=False)


def inlined(function: Function) -> Function:
    """The same, and copied into each caller: for small functions in the busiest loops."""
    return _register(function, inline=True)


def machine_code(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Mark a generator of LLVM code. With `NUMBA_DISABLE_JIT=1`, `plain` stands in for it."""
    return (lambda _: plain) if numba.config.DISABLE_JIT else intrinsic


def _require_hashed(function: Callable[..., Any]) -> None:
    layer = function.__module__.removeprefix("backburn.wildfire.").partition(".")[0]
    if layer in _NEVER_COMPILED:
        raise TypeError(f"{function.__name__}: the cache would miss an edit in the layer {layer}")


def _once(compile_for: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Keep failures too. numba retries one at every level, so a deep typo would take minutes."""
    outcomes: dict[Any, Any] = {}

    def remembered(arguments: Any) -> Any:
        if arguments not in outcomes:
            try:
                outcomes[arguments] = compile_for(arguments)
            except errors.NumbaError as error:
                outcomes[arguments] = error
        if isinstance(outcomes[arguments], errors.NumbaError):
            raise outcomes[arguments]
        return outcomes[arguments]

    return remembered


def _register(function: Function, *, inline: bool) -> Function:
    _require_hashed(function)

    @_once
    def compile_for(arguments: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, {**_OPTIONS, "nopython": True})
        flags.forceinline = inline
        flags.no_compile = flags.no_cpython_wrapper = True
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _Unoptimised(target.codegen(), function.__name__)
        return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return compile_for(tuple(map(_widened, arguments))).signature

    @lower_builtin(function, VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = compile_for(tuple(signature.args))
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    return function


class Entry:
    """A way into the kernel: `function(addresses, start, stop)`, run without the GIL."""

    def __init__(self, function: Callable[[np.ndarray, int, int], None]) -> None:
        _require_hashed(function)
        self._function = function
        self._lock = threading.Lock()
        self.run: Callable[[np.ndarray, int, int], None] = self._load_and_run

    def _load_and_run(self, addresses: np.ndarray, start: int, stop: int) -> None:
        with self._lock:
            if self.run == self._load_and_run:
                collecting = gc.isenabled()
                gc.disable()  # the compiler makes millions of objects, and little garbage
                try:
                    self.run = _load(self._function)
                finally:
                    if collecting:
                        gc.enable()
        self.run(addresses, start, stop)


class _Announcer(event.Listener):
    def __init__(self, what: str) -> None:
        self._unannounced = what

    def on_start(self, _: Any) -> None:
        if self._unannounced:
            _log.warning("backburn: compiling %s, once.", self._unannounced)
            self._unannounced = ""

    def on_end(self, _: Any) -> None:
        pass


def _load(function: Callable[..., None]) -> Any:
    if numba.config.DISABLE_JIT:
        return partial(_interpret, function)
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    is_policy = ".policies." in function.__module__
    folder = _cache_folder(_POLICY_SOURCES if is_policy else KERNEL_SOURCES)
    if folder is not None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    signature = (types.int64[:, ::1], types.int64, types.int64)
    what = "a built-in policy" if is_policy else "the fire kernel. It takes a minute or two"
    with event.install_listener("numba:compile", _Announcer(what)):
        try:
            dispatcher.compile(signature)
        except Exception as error:
            if folder is None or isinstance(error, errors.NumbaError):
                raise
            # A damaged cache or a full disk must cost time only.
            for damaged in folder.rglob(f"*{function.__name__}*.nbi"):
                damaged.unlink(missing_ok=True)
            if not dispatcher.signatures:
                dispatcher = numba.njit(signature, nogil=True, **_OPTIONS)(function)
    dispatcher.disable_compile()
    return dispatcher


def _interpret(function: Callable[..., None], *arguments: Any) -> None:
    with np.errstate(all="ignore"):  # hashes overflow, and infinity means "never"
        function(*arguments)


def _hash_sources(*left_out: str) -> str:
    """Of every module of the wildfire but these. So a new folder or layer counts by default."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for source in sorted(package.rglob("*.py")):
        name = source.relative_to(package)
        if name.parts[0].removesuffix(".py") not in left_out:
            digest.update(f"{name.as_posix()}\0".encode() + source.read_bytes())
    return digest.hexdigest()


# Taken on import. If the files change before a first step, as in an upgrade, the old code that this
# process holds must not be cached as the new.
KERNEL_SOURCES = _hash_sources(*_NEVER_COMPILED, "policies")
_POLICY_SOURCES = _hash_sources(*_NEVER_COMPILED)


@cache
def _cache_folder(sources: str) -> Path | None:
    """A writable folder named by the kernel's sources: numba itself watches only one file."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK} {sources}".encode())
    for root in _cache_roots():
        folder = root / digest.hexdigest()[:16]
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        # Cached code is run, so it must not come from a folder that someone else planted.
        if sys.platform == "win32" or root.stat().st_uid == os.getuid():
            return folder
    return None


def _cache_roots() -> list[Path]:
    named = [os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")]
    homes = [*filter(None, named), os.path.expanduser("~/.cache")]
    user = "" if sys.platform == "win32" else os.getuid()
    roots = [Path(home, "backburn") for home in homes if not home.startswith("~")]
    return [*roots, Path(tempfile.gettempdir(), f"backburn-{user}")]
