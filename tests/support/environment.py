"""Keeping the user's settings and compilers out of the tests."""

import glob
import os
import re
import shlex
import tempfile
from pathlib import Path

_SETTINGS = re.compile(
    r"(MLIR|LLVM|LIT|FILECHECK|DASK|TTY)_.*|RUN_SECONDS|(NO|FORCE)_COLOR|COLORTERM|TERM|COLUMNS|LINES"
    r"|BASH_ENV|CDPATH|POSIXLY_CORRECT"
    r"|PYTHON(?!PATH$|HOME$|HASHSEED$|PYCACHEPREFIX$).*|LANG|LANGUAGE|LC_.*|(?i:.*_proxy)"
)
_OTHER_TOOL = re.compile(r"mlir-(opt|runner)(-(?!19$|22$)\d+)?")


def isolate(patch, scratch):
    """Drops the variables that steer the product and its tools, and hides the tools of other MLIR releases."""
    for name in list(filter(_SETTINGS.fullmatch, os.environ)):
        patch.delenv(name)
    patch.setenv("PYTHONUTF8", "1")
    if shlex.quote(tempfile.gettempdir()) != tempfile.gettempdir():  # lit does not quote the paths that it substitutes
        patch.setenv("TMPDIR", "/tmp")
        patch.setattr(tempfile, "tempdir", "/tmp")
    folders = [_without_other_tools(folder, scratch / str(at)) for at, folder in enumerate(os.get_exec_path())]
    patch.setenv("PATH", os.pathsep.join(folders))


def _without_other_tools(folder, copy):
    if not any(map(_OTHER_TOOL.fullmatch, glob.glob("mlir-*", root_dir=folder))):
        return folder
    copy.mkdir()
    for program in Path(folder).absolute().iterdir():
        if not _OTHER_TOOL.fullmatch(program.name):
            (copy / program.name).symlink_to(program)
    return str(copy)
