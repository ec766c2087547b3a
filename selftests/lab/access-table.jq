# SPDX-License-Identifier: GPL-2.0
# One CPU's reports, bare metal's first, to Markdown: the features that some environment loses.

def cell($name):
	if . == null then "-"
	else .pmus[0].features[] | select(.name == $name).status | sub("untested"; "allowed") end;

def usable: if . == null then "-" else .pmus[0].events.usable | tostring end;

def counters:
	if . == null then "-"
	else .pmus[0].counters | map(select(.status | test("^(ok|untested)$"))) | length | tostring end;

.[0].model as $model
| ((.[0].pmus[0].features[].name as $name
	| map(cell($name))
	| select(any(test("hypervisor-only|not-exposed")))
	| [$name] + .),
   ["Counters usable"] + map(counters),
   ["Events usable"] + map(usable))
| "| \([$model] + . | join(" | ")) |"
