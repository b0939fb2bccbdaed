# SPDX-License-Identifier: GPL-2.0
"""Print the supported kernel series, or one field of a series' kernel."""

import sys

from rig import kernels

if len(sys.argv) == 1:
    print(*kernels.SUITES)
else:
    print(getattr(kernels.get(sys.argv[1]), sys.argv[2]))
