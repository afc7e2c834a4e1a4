"""Turning MLIR bytecode into text."""

from verifier.compilers.compiler import Compiler, Ending
from verifier.errors import InputError
from verifier.findings import Flags

_PRINTING = ("--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-disable-threading")


def disassemble(compiler: Compiler | None, data: bytes, flags: Flags = ()) -> str:
    """The generic form, as the compiler prints it. `flags` are those that it needs for reading."""
    if compiler is None:
        raise InputError("this is MLIR bytecode, which takes a compiler: name one with --mlir-opt or $MLIR_OPT")
    reply = compiler.run((*flags, *_PRINTING), data.decode("utf-8", "surrogateescape"), compiler.patience)
    if reply.ending is not Ending.SUCCESS:
        said = reply.messages.partition("\n")[0].rpartition("error: ")[2] if reply.ending is Ending.ERROR else ""
        why = said or reply.ending.name.lower().replace("_", " ")
        raise InputError(f"{compiler.program} cannot read this bytecode: {why}")
    return reply.output
