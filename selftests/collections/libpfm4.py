# SPDX-License-Identifier: GPL-2.0
"""libpfm4's names, as a built source tree's lib/libpfm.so encodes them and its POWER lists have them."""
import ctypes
import os
import random
import re
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, sizeof

from common import Tally

PMUS = {
    "snb": "snb", "snb_ep": "jkt", "ivb": "ivb", "ivb_ep": "ivt", "hsw": "hsw", "hsw_ep": "hsx",
    "bdw": "bdw", "bdw_ep": "bdx", "skl": "skl", "skx": "skx", "clx": "clx", "icl": "icl",
    "icx": "icx", "spr": "spr", "emr": "emr", "gnr": "gnr", "adl_glc": "adl", "adl_grt": "adl", "slm": "slm",
    "glm": "glm", "tmt": "snr", "knl": "knl", "knm": "knl", "ix86arch": "icl",
    "amd64_fam17h": "zen1", "amd64_fam17h_zen1": "zen1",
    "amd64_fam17h_zen2": "zen2", "amd64_fam19h_zen3": "zen3", "amd64_fam19h_zen4": "zen4",
    "amd64_fam1ah_zen5": "zen5", "amd64_fam1ah_zen6": "zen6",
}
MAX_PMUS = 2048
OFFCORE_MIXTURES = 200
UNIT_MASK, USER_AND_KERNEL = 1, 0x9
CONTROL_BITS = 0x530000


def structure(names, types):
    fields = list(zip(names.split(), types, strict=True))
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


Pmu = structure("name desc size pmu type nevents first_event rest",
                [c_char_p, c_char_p, c_size_t, *[c_int] * 4, c_int * 4])
Event = structure("name desc equiv size code pmu dtype idx nattrs rest",
                  [*[c_char_p] * 3, c_size_t, c_uint64, *[c_int] * 4, c_int * 2])
Attribute = structure("name desc equiv size code type rest",
                      [*[c_char_p] * 3, c_size_t, c_uint64, c_int, c_int * 7])
Encoding = structure("codes fstr size count idx",
                     [POINTER(c_uint64), c_char_p, c_size_t, c_int, c_int])


def ask(function, kind, *args):
    info = kind(size=sizeof(kind))
    return None if function(*args, byref(info)) else info


def names(pfm, pmu):
    index = pmu.first_event
    while index != -1:
        event = ask(pfm.pfm_get_event_info, Event, index, 0)
        attributes = (ask(pfm.pfm_get_event_attr_info, Attribute, index, i, 0)
                      for i in range(event.nattrs))
        masks = [attribute.name for attribute in attributes if attribute.type == UNIT_MASK]
        yield event.name
        yield from (event.name + b":" + mask for mask in masks)
        if event.name == b"OFFCORE_RESPONSE_0":
            choice = random.Random(0)
            for _ in range(OFFCORE_MIXTURES):
                yield b":".join([event.name, *choice.sample(masks, choice.choice((2, 3)))])
        index = pfm.pfm_get_event_next(index)


def encodings(pfm, pmu):
    for name in names(pfm, pmu):
        codes = (c_uint64 * 4)()
        encoding = Encoding(codes=codes, size=sizeof(Encoding), count=len(codes))
        text = pmu.name + b"::" + name
        if not pfm.pfm_get_os_event_encoding(text, USER_AND_KERNEL, 0, byref(encoding)):
            yield text.decode(), (codes[0] & ~CONTROL_BITS, codes[1] * (encoding.count > 1))


def check_power(pmcctl, folder):
    with Tally("libpfm4's POWER names") as tally:
        for model in "power8", "power9", "power10":
            text = (folder / f"lib/events/{model}_events.h").read_text(errors="replace")
            listed = re.findall(r'\.pme_name\s*=\s*"(\w+)",\s*\.pme_code\s*=\s*(0x[\da-fA-F]+)', text)
            codes = {f"{model}::{name}": int(code, 16) for name, code in reversed(listed)}
            for name, event in pmcctl.explain(model, codes):
                tally.compare_power(name, event, [codes[name]])


def check(pmcctl, folder):
    check_power(pmcctl, folder)
    os.environ["LIBPFM_ENCODE_INACTIVE"] = "1"
    pfm = ctypes.CDLL(str(folder.absolute() / "lib/libpfm.so"))
    pfm.pfm_initialize()
    with Tally("libpfm4's x86 names") as tally:
        for pmu in filter(None, (ask(pfm.pfm_get_pmu_info, Pmu, i) for i in range(MAX_PMUS))):
            model = PMUS.get(pmu.name.decode())
            codes = dict(encodings(pfm, pmu)) if model else {}
            for text, event in pmcctl.explain(model, codes):
                tally.compare(text, event, codes[text], "PERF_METRICS")
