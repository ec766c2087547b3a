# SPDX-License-Identifier: GPL-2.0
"""The values of perf's generic and cache events, read from the arrays in Linux's drivers.

Which array serves which model is code there, not data, so it is restated: for Intel in
generic.map, and for the others here.
"""
import re
from pathlib import Path

PLAIN = {
    "CPU_CYCLES": "cycles", "INSTRUCTIONS": "instructions",
    "CACHE_REFERENCES": "cache-references", "CACHE_MISSES": "cache-misses",
    "BRANCH_INSTRUCTIONS": "branches", "BRANCH_MISSES": "branch-misses",
    "BUS_CYCLES": "bus-cycles", "REF_CPU_CYCLES": "ref-cycles",
    "STALLED_CYCLES_FRONTEND": "stalled-cycles-frontend",
    "STALLED_CYCLES_BACKEND": "stalled-cycles-backend",
}
CACHES = {"L1D": "L1-dcache", "L1I": "L1-icache", "LL": "LLC", "DTLB": "dTLB", "ITLB": "iTLB",
          "BPU": "branch", "NODE": "node"}
OPERATIONS = {"OP_READ": ("loads", "load-misses"), "OP_WRITE": ("stores", "store-misses"),
              "OP_PREFETCH": ("prefetches", "prefetch-misses")}
BIT_MACROS = ("BIT", "BIT_ULL")
OFFCORE_CODES = (0x1b7, 0x12a)
ANY_GENERAL = 0xffffffff
FIXED_COUNTERS = {"cycles": 1 << 33, "instructions": 1 << 32}

AMD = (("zen1", "zen1"), ("zen2 zen3", "zen2"), ("zen4 zen5 zen6", "zen4"))
# What every AMD CPU counts alike
AMD_COMMON = ("cycles", "instructions", "branches", "branch-misses")


class Driver:
    """The constants and arrays of some C files"""

    def __init__(self, *paths):
        text = "".join(path.read_text() for path in paths).replace("\\\n", " ")
        self.text = re.sub(r"/\*.*?\*/", " ", text, flags=re.S)
        self.constants = dict(re.findall(r"^#define\s+(\w+)[ \t]+(.+)", self.text, re.M) +
                              re.findall(r"^\s*EVENT\((\w+),\s*(\w+)\)", self.text, re.M))

    def value(self, expression):
        """A constant expression of numbers, names, bit operators and BIT_ULL()"""
        def word(match):
            if match[0][0].isdigit():
                return str(int(match[0].rstrip("ULul"), 0))
            return "bit" if match[0] in BIT_MACROS else str(self.value(self.constants[match[0]]))

        python = re.sub(r"\w+", word, expression)
        if not re.fullmatch(r"(bit|[-\d\s|&~<()])+", python):
            raise ValueError(f"cannot evaluate {expression}")
        return eval(f"({python})", {"bit": lambda n: 1 << n})

    def body(self, array):
        return re.search(rf"^static[\w ]*[ *]{array}\b[^=;]*=(.*?)^}};", self.text, re.S | re.M)[1]

    def plain(self, array):
        pairs = re.findall(r"\[PERF_COUNT_HW_(\w+)\]\s*=([^,]+)", self.body(array))
        return {PLAIN[key]: self.value(value) for key, value in pairs}

    def cache(self, array):
        values = {}
        for key, value in re.findall(r"\[\s*C\((\w+)\s*\)\s*\]\s*=\s*({|[^,}]+)", self.body(array)):
            if key in CACHES:
                cache = CACHES[key]
            elif key in OPERATIONS:
                names = OPERATIONS[key]
            else:
                values[f"{cache}-{names[key == 'RESULT_MISS']}"] = self.value(value)
        return values

    def broadwell_extras(self):
        """Haswell's, with the assignments in intel_pmu_init()"""
        extras = self.cache("hsw_hw_cache_extra_regs")
        pattern = r"\thw_cache_extra_regs" + r"\[C\((\w+)\)\]" * 3 + r" =([^;]*BDW_[^;]*);"
        for cache, operation, result, value in re.findall(pattern, self.text):
            name = f"{CACHES[cache]}-{OPERATIONS[operation][result == 'RESULT_MISS']}"
            extras[name] = self.value(value)
        return extras

    def client_extras(self):
        """Sandy Bridge's without the other sockets, whose bits are reserved on a client"""
        remote = self.value("SNB_REMOTE")
        return {name: value & ~remote
                for name, value in self.cache("snb_hw_cache_extra_regs").items()
                if not re.fullmatch("node-.*-misses", name)}

    def extras(self, prefix):
        derived = {"bdw": self.broadwell_extras, "client": self.client_extras}
        if prefix in derived:
            return derived[prefix]()
        return self.cache(f"{prefix}_hw_cache_extra_regs")


def section(tables, codes, extras=None, fixed=None):
    lines = [f"\n[{tables}]\n"]
    for name, code in codes.items():
        offcore = extras is not None and code in OFFCORE_CODES
        # 0 and -1 are the drivers' ways to say that there is no such event.
        if code <= 0 or (offcore and not extras.get(name)):
            continue
        extra = f" extra={extras[name]:#x}" if offcore else ""
        counters = f" counters={ANY_GENERAL | fixed[name]:#x}" if name in (fixed or {}) else ""
        lines.append(f"{name} {code:#x}{extra}{counters}\n")
    return "".join(lines)


def intel_map():
    """Tables, the prefixes of their arrays of codes and of companion values, and changes"""
    for line in Path(__file__).with_suffix(".map").read_text().splitlines():
        if line and not line.startswith("#"):
            tables, rest = line.split(":")
            codes, extras, *changes = rest.split()
            pairs = (change.split("=") for change in changes)
            yield tables.strip(), codes, extras, {name: int(code, 0) for name, code in pairs}


def intel_sections(linux):
    driver = Driver(linux / "arch/x86/events/intel/core.c")
    yield section("intel", driver.plain("intel_perfmon_event_map"), fixed=FIXED_COUNTERS)
    for tables, codes, extras, changes in intel_map():
        yield section(tables, driver.cache(f"{codes}_hw_cache_event_ids") | changes,
                      driver.extras(extras))


def amd_sections(linux):
    driver = Driver(linux / "arch/x86/events/amd/core.c")
    oldest = driver.plain("amd_perfmon_event_map")
    yield section("amd", {name: oldest[name] for name in AMD_COMMON})
    for tables, prefix in AMD:
        yield section(tables, driver.plain(f"amd_{prefix}_perfmon_event_map") |
                      driver.cache("amd_hw_cache_event_ids_f17h"))


def power_sections(linux):
    perf = linux / "arch/powerpc/perf"
    for model in "power8", "power9", "power10":
        driver = Driver(perf / f"{model}-events-list.h", perf / f"{model}-pmu.c")
        yield section(model, driver.plain(f"{model}_generic_events") |
                      driver.cache(f"{model}_cache_events"))
    driver = Driver(perf / "generic-compat-pmu.c")
    yield section("power-generic", driver.plain("compat_generic_events") |
                  driver.cache("generic_compat_cache_events"))


def sections(linux):
    return "".join([*intel_sections(linux), *amd_sections(linux), *power_sections(linux)])
