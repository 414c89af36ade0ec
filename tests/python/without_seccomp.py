"""without_seccomp.py COMMAND: runs it as on a system with no seccomp, such as macOS or gVisor."""

import ctypes
import errno
import os
import platform
import struct
import sys

SECCOMP = {"x86_64": 317, "aarch64": 277}[platform.machine()]
LOAD_NUMBER, IF_SECCOMP = (0x20, 0, 0, 0), (0x15, 0, 1, SECCOMP)
FAIL, ALLOW = (0x06, 0, 0, 0x50000 | errno.ENOSYS), (0x06, 0, 0, 0x7FFF0000)

code = ctypes.create_string_buffer(
    b"".join(struct.pack("HBBI", *it) for it in (LOAD_NUMBER, IF_SECCOMP, FAIL, ALLOW))
)
libc = ctypes.CDLL(None)
assert libc.prctl(38, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
assert libc.syscall(SECCOMP, 1, 0, struct.pack("HP", 4, ctypes.addressof(code))) == 0
os.execvp(sys.argv[1], sys.argv[1:])
