# SPDX-License-Identifier: GPL-2.0
"""Run test suites written elsewhere on the stock driver and on ours."""
