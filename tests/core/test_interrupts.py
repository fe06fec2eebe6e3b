import ctypes
import signal

import numba
import pytest
from numba.core.codegen import JITCodeLibrary

import evosynth.core.kernel  # noqa: F401


def test_ctrl_c_inside_a_callback_of_the_compiler_is_not_lost(ctrl_c, monkeypatch):
    double, finalize = numba.njit(lambda n: 2 * n), JITCodeLibrary.finalize

    def finalize_with_callback(library):
        ctypes.CFUNCTYPE(None)(ctrl_c)()
        finalize(library)

    numba.njit(lambda: 0)()
    with monkeypatch.context() as patch:
        patch.setattr(JITCodeLibrary, "finalize", finalize_with_callback)
        with pytest.raises(KeyboardInterrupt):
            double(4)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert double(4) == 8
