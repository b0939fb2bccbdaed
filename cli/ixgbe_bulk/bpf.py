# SPDX-License-Identifier: GPL-2.0
"""The few calls of libbpf that are needed. The numbers are linux/bpf.h's."""

import ctypes
import errno
import functools
import os
from collections.abc import Iterator
from ctypes import byref, c_char, c_char_p, c_int, c_size_t, c_uint32, c_void_p

from .system import Error

MAP_TYPE_DEVMAP, MAP_TYPE_DEVMAP_HASH = 14, 25
DEVMAPS = (MAP_TYPE_DEVMAP, MAP_TYPE_DEVMAP_HASH)
ATTACH_XDP = 37
ATTACH_TCX = (46, 47)
F_TEST_XDP_LIVE_FRAMES = 1 << 1
XDP_FLAGS_DRV_MODE = 1 << 2

# A devmap's or a cpumap's value. The second word, if it has one, is a program.
Value = c_uint32 * 2


class _MapInfo(ctypes.Structure):
    _fields_ = (
        ("type", c_uint32),
        ("id", c_uint32),
        ("sizes_and_flags", c_uint32 * 4),
        ("name", c_char * 16),
    )


# libbpf's options begin with their size, and may end after any member.
class _LinkOptions(ctypes.Structure):
    _fields_ = (("sz", c_size_t), ("flags", c_uint32))


class _RunOptions(ctypes.Structure):
    _fields_ = (
        ("sz", c_size_t),
        ("data_in", c_char_p),
        ("data_out", c_char_p),
        ("data_size_in", c_uint32),
        ("data_size_out", c_uint32),
        ("ctx_in", c_char_p),
        ("ctx_out", c_char_p),
        ("ctx_size_in", c_uint32),
        ("ctx_size_out", c_uint32),
        ("retval", c_uint32),
        ("repeat", c_int),
        ("duration", c_uint32),
        ("flags", c_uint32),
    )


@functools.cache
def libbpf() -> ctypes.CDLL:
    """libbpf 1.x, silenced. Its calls return a negative errno."""
    try:
        library = ctypes.CDLL("libbpf.so.1", use_errno=True)
    except OSError as error:
        raise Error(f"{error} (Debian package: libbpf1)") from None
    library.libbpf_set_print(None)
    return library


def pointer(function: str, *arguments: object) -> c_void_p:
    """Call a function that returns a pointer."""
    call = getattr(libbpf(), function)
    call.restype = c_void_p
    return c_void_p(call(*arguments))


def checked(result: int, what: str) -> int:
    """A call's result, unless that is an error."""
    if result < 0:
        raise Error(f"cannot {what}: {os.strerror(-result)}")
    return result


def update(fd: int, key: int, value: int) -> None:
    """Set an entry of a devmap or a cpumap."""
    entry = byref(c_uint32(key)), Value(value), ctypes.c_uint64(0)
    checked(libbpf().bpf_map_update_elem(fd, *entry), "fill a BPF map")


def _holds(fd: int, ifindex: int) -> bool:
    key, value = c_uint32(), Value()
    more = libbpf().bpf_map_get_next_key(fd, None, byref(key)) == 0
    while more:
        found = libbpf().bpf_map_lookup_elem(fd, byref(key), value) == 0
        if found and value[0] == ifindex:
            return True
        more = libbpf().bpf_map_get_next_key(fd, byref(key), byref(key)) == 0
    return False


def devmaps_with(ifindex: int) -> Iterator[str]:
    """The name and ID of each. A map does not say whose namespace it means."""
    number, info = c_uint32(), _MapInfo()
    while libbpf().bpf_map_get_next_id(number, byref(number)) == 0:
        if (fd := libbpf().bpf_map_get_fd_by_id(number)) < 0:
            continue
        size = c_uint32(ctypes.sizeof(info))
        result = libbpf().bpf_obj_get_info_by_fd(fd, byref(info), byref(size))
        found = result == 0 and info.type in DEVMAPS and _holds(fd, ifindex)
        os.close(fd)
        if found:
            yield f"'{info.name.decode()}' (ID {info.id})"


def link_xdp(program: int, ifindex: int) -> int:
    """Attach a program in the driver, until the result is closed."""
    options = _LinkOptions(ctypes.sizeof(_LinkOptions), XDP_FLAGS_DRV_MODE)
    result = libbpf().bpf_link_create(program, ifindex, ATTACH_XDP, byref(options))
    return checked(result, "attach an XDP program")


def relink(link: int, program: int) -> None:
    """Replace a link's program."""
    checked(libbpf().bpf_link_update(link, program, None), "replace the XDP program")


def has_tcx(ifindex: int) -> bool:
    """Whether a program is on a tcx hook. A kernel without them refuses to say."""
    count = c_uint32()
    return any(
        libbpf().bpf_prog_query(ifindex, hook, 0, None, None, byref(count)) == 0
        and count.value
        for hook in ATTACH_TCX
    )


def run_live(program: int, frame: bytes) -> None:
    """Run a program on copies of a frame until a signal comes; its verdicts hold."""
    options = _RunOptions(
        ctypes.sizeof(_RunOptions),
        data_in=frame,
        data_size_in=len(frame),
        repeat=2**31 - 1,
        flags=F_TEST_XDP_LIVE_FRAMES,
    )
    result = libbpf().bpf_prog_test_run_opts(program, byref(options))
    if result != -errno.EINTR:
        checked(result, "generate frames")
