"""The tests give the same results whatever the user's environment holds."""

import os
import shutil

from support.command import script
from support.environment import isolate


def test_the_users_settings_and_compilers_are_hidden(tmp_path, monkeypatch):
    names = ["mlir-opt", "mlir-opt-23", "mlir-runner", "mlir-opt-22", "make"]
    for name in names:
        script(tmp_path / "bin" / name, "")
    for name in ("MLIR_OPT", "FORCE_COLOR", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "bin"))
    isolate(monkeypatch, tmp_path)
    assert not {"MLIR_OPT", "FORCE_COLOR"} & os.environ.keys()
    assert list(filter(shutil.which, names)) == ["mlir-opt-22", "make"]
