# SPDX-License-Identifier: GPL-2.0
"""The one exception that the command line shows without a traceback."""


class RigError(Exception):
    """A failure whose message tells the user the cause."""
