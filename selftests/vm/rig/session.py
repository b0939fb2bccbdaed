# SPDX-License-Identifier: GPL-2.0
"""Run QEMU and record its serial ports until it ends or its time is up."""

import codecs
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from . import tools
from .verdict import Transcript

SYSRQ_SECONDS = 2.0


class Channel:
    """A socket to QEMU, whose text is kept and written to a log."""

    def __init__(self, stack: ExitStack, log: Path, echo: bool = False) -> None:
        self.ours, self.theirs = map(stack.enter_context, socket.socketpair())
        self.text = ""
        self._log = stack.enter_context(log.open("w"))
        self._echo = echo
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def chardev(self, name: str) -> list[str]:
        """QEMU's options for its end."""
        return ["-chardev", f"socket,id={name},fd={self.theirs.fileno()}"]

    def send(self, text: str) -> None:
        """Type text, unless QEMU has gone."""
        with suppress(ConnectionError):
            self.ours.sendall(text.encode())

    def receive(self) -> bool:
        """Take what has arrived; false once QEMU has closed its end."""
        try:
            data = self.ours.recv(1 << 16)
        except ConnectionResetError:
            return False
        text = self._decoder.decode(data).replace("\r", "")
        self.text += text
        for file in (self._log, sys.stdout) if self._echo else (self._log,):
            file.write(text)
            file.flush()
        return bool(data)


def _record(selector: selectors.BaseSelector, seconds: float) -> bool:
    """Receive for so long; true as soon as every channel is closed."""
    deadline = time.monotonic() + seconds
    while selector.get_map():
        left = deadline - time.monotonic()
        if left <= 0:
            return False
        for key, _ in selector.select(min(left, 3600)):
            if not key.data.receive():
                selector.unregister(key.fileobj)
        # A serial port writes byte by byte: let some gather.
        time.sleep(0.002)
    return True


def _ask_why_hung(
    selector: selectors.BaseSelector, monitor: Channel, console: Channel
) -> None:
    """Have the kernel print each CPU's stack and the blocked tasks."""
    for key in "lw":
        monitor.send("chardev-send-break console\n")
        _record(selector, SYSRQ_SECONDS / 4)
        console.send(key)
        _record(selector, SYSRQ_SECONDS)


def run(
    command: Sequence[str | Path],
    out: Path,
    timeout: float,
    echo: bool,
    interactive: bool,
) -> Transcript:
    """Run QEMU. Interactively, the second serial port is this terminal."""
    with ExitStack() as stack:
        console = Channel(stack, out / "console.log")
        output = Channel(stack, out / "output.log", echo)
        errors = Channel(stack, out / "qemu.log")
        monitor = Channel(stack, Path("/dev/null"))
        channels = (console, output, errors, monitor)
        line = [*command, *console.chardev("console")]
        line += [*monitor.chardev("monitor"), "-mon", "monitor"]
        if interactive:
            line += ["-chardev", "stdio,id=output,signal=off,mux=on"]
        else:
            line += output.chardev("output")
        line += ["-serial", "chardev:console", "-serial", "chardev:output"]

        started = time.monotonic()
        process = subprocess.Popen(
            tools.wrap(line, options=["--bind", out, out]),
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=None if interactive else errors.theirs.fileno(),
            stderr=errors.theirs.fileno(),
            pass_fds=[channel.theirs.fileno() for channel in channels],
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        selector = stack.enter_context(selectors.DefaultSelector())
        for channel in channels:
            channel.theirs.close()
            selector.register(channel.ours, selectors.EVENT_READ, channel)

        ended = _record(selector, timeout)
        seconds = time.monotonic() - started
        if not ended:
            _ask_why_hung(selector, monitor, console)
        status = process.wait() if ended else None
    return Transcript(console.text, output.text, errors.text, status, seconds)
