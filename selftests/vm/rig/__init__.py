# SPDX-License-Identifier: GPL-2.0
"""Provision and run a virtual machine with two emulated 82599 ports."""
