# SPDX-License-Identifier: GPL-2.0
"""Time the drivers on this machine's CPU: see Documentation/dev/timing.md."""
