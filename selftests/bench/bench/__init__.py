# SPDX-License-Identifier: GPL-2.0
"""The benchmark's host side. Documentation/performance.md has the method."""
