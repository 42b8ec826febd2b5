"""The system calls that a worker keeps, and the detour that its file access takes.

No call that opens or changes a path is allowed. The kernel turns each into a signal, whose
handler asks the grader's broker to do it. Safety rests on the filter and the broker alone: code
that tampers with the handler only loses its own access to files.
"""

import ctypes
import errno
import os
import signal
import socket
import struct
import sys
import tempfile
import threading

import pyseccomp as seccomp

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync getdents64
    stat lstat fstat newfstatat statx access faccessat faccessat2 getcwd chdir
    sendto recvfrom sendmsg recvmsg getsockname pipe2 poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait
    brk mmap munmap mremap mprotect madvise mbind futex set_robust_list rseq sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname getrandom exit exit_group
""".split()

# For each call: what the broker is asked to do, and what the call's arguments are.
_BROKERED = {
    "open": ("open", "path flags"),
    "openat": ("open", "folder path flags"),
    "mkdir": ("mkdir", "path"),
    "mkdirat": ("mkdir", "folder path"),
    "unlink": ("remove", "path"),
    "rmdir": ("remove", "path"),
    "unlinkat": ("remove", "folder path"),
    "rename": ("rename", "path path"),
    "renameat": ("rename", "folder path folder path"),
}

# In a signal's ucontext_t: the registers' offset, those with the arguments, that with the result.
_REGISTERS = {"x86_64": (40, (8, 9, 12, 2), 13), "aarch64": (184, (0, 1, 2, 3), 0)}
_SI_SYSCALL_OFFSET = 24
_SA_SIGINFO, _SA_NODEFER = 0x4, 0x40000000
_CLONE_THREAD = 0x10000
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _MODE_FILTER = 22, 38, 2
_OWN_PID = 0x7FFFABCD  # stands in the compiled filter until a worker knows its id


def _compile() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def allow_if(name: str, argument: int, *values: int) -> None:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.EQ, value))

    for name in _ALLOWED:
        add(seccomp.ALLOW, name)
    for name in _BROKERED:
        add(seccomp.TRAP, name)
    add(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow_if("kill", 0, _OWN_PID)
    allow_if("tgkill", 0, _OWN_PID)
    allow_if("sched_getaffinity", 0, 0)
    allow_if("fcntl", 1, 0, 1, 2, 3, 4, 1030)  # duplicate, and get or set flags; never F_SETOWN
    allow_if("ioctl", 1, 0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX, FIOCLEX
    allow_if("socketpair", 1, socket.SOCK_STREAM | socket.SOCK_CLOEXEC)  # a stream cannot be re-aimed
    add(seccomp.ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be seen, and libc then uses clone
    add(seccomp.ERRNO(errno.EINVAL), "readlink")
    add(seccomp.ERRNO(errno.EINVAL), "readlinkat")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        program = file.read()
    tempfile.tempdir = None  # a worker's is its scratch folder
    return program


class Filter:
    def __init__(self, libc: ctypes.CDLL) -> None:
        self._libc = libc
        self._program = _compile()
        self._registers = _REGISTERS[os.uname().machine]
        self._calls = {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): how for name, how in _BROKERED.items()}
        self._opened: dict[int, bytes] = {}
        self._lock = threading.RLock()
        self._handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(self._on_trap)
        address = ctypes.cast(self._handler, ctypes.c_void_p).value
        libc.sigaction(signal.SIGSYS, struct.pack("P128xiP", address, _SA_SIGINFO | _SA_NODEFER, 0), None)

    def load(self, broker: socket.socket) -> None:
        self._broker = broker
        sys.dont_write_bytecode = True
        program = self._program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        address = ctypes.cast(program, ctypes.c_void_p).value  # type: ignore[arg-type]
        self._libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self._libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(program) // 8, address), 0, 0):
            raise OSError(os.strerror(ctypes.get_errno()))

    def _on_trap(self, _signal: int, info: int, context: int) -> None:
        offset, arguments, result = self._registers
        registers = (ctypes.c_int64 * 16).from_address(context + offset)
        operation, roles = self._calls[ctypes.c_int.from_address(info + _SI_SYSCALL_OFFSET).value]
        values = [registers[index] for index in arguments]
        registers[result] = -errno.EACCES
        folder, flags, paths = None, 0, []
        for role, value in zip(roles.split(), values, strict=False):
            if role == "folder":
                folder = self._opened.get(ctypes.c_int(value).value)
            elif role == "path":
                paths.append(os.path.join(folder or os.getcwdb(), ctypes.string_at(value)))
            else:
                flags = value & 0xFFFFFFFF
        with self._lock:
            self._broker.send(b"\0".join([operation.encode(), b"%d" % flags, *paths]))
            answer, descriptors, _, _ = socket.recv_fds(self._broker, 16, 1)
        if descriptors:
            self._opened[descriptors[0]] = paths[0]
            registers[result] = descriptors[0]
        else:
            registers[result] = -(int(answer) or (errno.EMFILE if operation == "open" else 0))
