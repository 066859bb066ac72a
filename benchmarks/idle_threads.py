"""Import this before NumPy and PyTorch.

Their idle threads would otherwise spin for 100 ms or more, on the cores that the next rival needs.
With a few milliseconds, they still never sleep between their library's calls.
"""

import os

os.environ["KMP_BLOCKTIME"] = "5"
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "23"
