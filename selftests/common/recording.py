# SPDX-License-Identifier: GPL-2.0
"""Makes perf.data from perf_event_open(2) and perf's description of the file, without pmcctl."""

import struct

KERNEL, USER, GUEST_KERNEL = 1, 2, 4
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
KERNEL_PID = 2**32 - 1
CALLCHAIN = 0x20
# IP, TID, TIME, CPU, PERIOD and IDENTIFIER
SAMPLE_TYPE = 0x1 | 0x2 | 0x4 | 0x80 | 0x100 | 0x10000
SAMPLE_ID_ALL = 1 << 18
ATTR_SIZE = 112
HEADER_SIZE = 104


def padded(text):
    return text + bytes(8 - len(text) % 8)


def string(text):
    return struct.pack("I", len(padded(text))) + padded(text)


class Recording:
    """Event N has the id N + 1."""

    def __init__(self, *events, stacks=True):
        self.stacks = stacks
        self.events = events or [b"cycles"]
        self.records = []

    def add(self, kind, misc, body):
        self.records.append(struct.pack("IHH", kind, misc, 8 + len(body)) + body)

    def add_timed(self, kind, misc, body, time):
        self.add(kind, misc, body + struct.pack("IIQQQ", 0, 0, time, 0, 1))

    def mmap(self, pid, start, size, path, build_id=b"", time=0, offset=0):
        misc = (KERNEL if pid == KERNEL_PID else USER) | (1 << 14 if build_id else 0)
        fields = struct.pack("IIQQQI20sII", pid, pid, start, size, offset, len(build_id), build_id, 5, 2)
        self.add_timed(10, misc, fields + padded(path), time)

    def comm(self, pid, name, tid=None, time=0, is_exec=False):
        self.add_timed(3, is_exec << 13, struct.pack("II", pid, tid or pid) + padded(name), time)

    def fork(self, parent, pid, tid, time):
        self.add_timed(7, 0, struct.pack("IIIIQ", pid, parent, tid, parent, time), time)

    def lost(self, number):
        self.add_timed(2, 0, struct.pack("QQ", 1, number), 1)

    def throttle(self):
        self.add_timed(5, 0, struct.pack("QQQ", 1, 1, 1), 1)

    def end_round(self):
        self.add(68, 0, b"")

    def samples(self, number, pid, ip, chain=(), tid=None, time=1, event=0, period=1000, mode=USER, cpu=0):
        fields = struct.pack("QQIIQQQ", event + 1, ip, pid, tid or pid, time, cpu, period)
        self.add(9, mode, fields + struct.pack(f"Q{len(chain)}Q", len(chain), *chain) * self.stacks)
        self.records[-1] *= number

    def contents(self, finished=True):
        attr = struct.pack("IIQQQQQ", 4, ATTR_SIZE, 0x3c, 1000, SAMPLE_TYPE | CALLCHAIN * self.stacks, 0, SAMPLE_ID_ALL)
        attr = attr.ljust(ATTR_SIZE, b"\0")
        number = len(self.events)
        ids = struct.pack(f"{number}Q", *range(1, number + 1))
        attrs = b"".join(attr + struct.pack("QQ", HEADER_SIZE + 8 * i, 8) for i in range(number))
        data = b"".join(self.records)
        start = HEADER_SIZE + len(ids) + len(attrs)
        names = struct.pack("II", number, ATTR_SIZE) + b"".join(
            attr + struct.pack("I", 1) + string(name) + struct.pack("Q", i + 1)
            for i, name in enumerate(self.events))
        header = struct.pack("8s12Q", b"PERFILE2", HEADER_SIZE, ATTR_SIZE + 16, start - len(attrs), len(attrs),
                             start, len(data) * finished, 0, 0, 1 << 12, 0, 0, 0)
        trailer = struct.pack("QQ", start + len(data) + 16, len(names)) + names
        return header + ids + attrs + data + trailer * finished
