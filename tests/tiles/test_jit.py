import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse

import kernelproof as kp
from kernelproof.solver import block, working_set
from kernelproof.tiles import layout, machine

MODULE = """
from kernelproof.tiles.jit import compiled, on_compiling

@compiled(entry=True)
def double(number):
    return 2 * number

notices = []
with on_compiling(lambda: notices.append("compiled")):
    print(double(21), *notices or ["cached"])
"""


@pytest.mark.parametrize(("has_home", "second_run"), [(True, "cached"), (False, "compiled")])
def test_code_in_a_read_only_install_runs(tmp_path, has_home, second_run):
    (tmp_path / "module.py").write_text(MODULE)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    home = str(tmp_path / "home" if has_home else blocked)
    environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, tmp_path / "module.py"]
    outputs = [subprocess.check_output(command, env=environment, text=True) for _ in range(2)]
    assert outputs == ["42 compiled\n", f"42 {second_run}\n"]


@pytest.mark.filterwarnings("ignore")
def test_no_formula_parameter_or_kind_of_array_is_compiled_for():
    X = np.random.default_rng(0).random((600, 200)) ** 9
    X[X < 0.2] = 0
    y = np.arange(600) % 2
    kp.SVC(tol=1e-9).fit(X, y)
    frozen = np.asfortranarray(X[:, :3])
    frozen.flags.writeable = False
    functions = machine.run, block._pair_steps, layout._deal, working_set.measure
    versions = [len(function.__wrapped__.signatures) for function in functions]
    for kernel in "exp(-0.7*norm(x-z,1))", "(1+norm(x-z)^2)^(-0.3)", "dot(sqrt(x),sqrt(z))":
        for rows in X.astype(np.float32), frozen, scipy.sparse.csr_array(X):
            kp.SVC(kernel=kernel, C=0.1).fit(rows, y).predict(rows)
    assert [len(function.__wrapped__.signatures) for function in functions] == versions
    assert versions == [2, 2, 1, 1]
