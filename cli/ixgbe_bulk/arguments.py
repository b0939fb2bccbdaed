# SPDX-License-Identifier: GPL-2.0
"""Types for argparse."""

import argparse
import re
from collections.abc import Callable


def whole(what: str, most: int) -> Callable[[str], int]:
    """A whole number of something, from 1 on."""

    def convert(text: str) -> int:
        if not text.strip().isdecimal() or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"needs 1 to {most} {what}, not '{text}'")
        return int(text)

    return convert


def seconds(text: str) -> float:
    """The length of a sample, which may have a fraction."""
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text) or not 0.1 <= float(text) <= 3600:
        raise argparse.ArgumentTypeError(f"needs 0.1 to 3600 seconds, not '{text}'")
    return float(text)


def words(text: str) -> list[str]:
    """A list with commas or spaces, in any case."""
    return text.lower().replace(",", " ").split() or [text]
