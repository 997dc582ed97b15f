"""The tests in kernels/ need somewhere to run: a GPU, or TRITON_INTERPRET=1 from the start.

With neither, test_without_a_gpu.py runs them in a process of their own.
"""

import pytest

from ascot.runtime.cuda.devices import default_device

pytest.register_assert_rewrite("gpu.support")
collect_ignore = [] if default_device() else ["kernels"]
