// SPDX-License-Identifier: GPL-2.0
/* The plugin's arguments: model=NAME[,guest=on|,kvm=on][,fault=NAME]. */
#include <stdio.h>

#include "vpmu.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static const char *const fault_names[] = {
	[FAULT_DEAD_COUNTER] = "dead-counter",
	[FAULT_STARVED] = "starved",
	[FAULT_EXHAUSTED] = "exhausted",
	[FAULT_INVENTED_MODEL] = "invented-model",
	[FAULT_IGNORE_MSRS] = "ignore-msrs",
	[FAULT_EVENT_FILTER] = "event-filter",
	[FAULT_HIDDEN_HYPERVISOR] = "hidden-hypervisor",
	[FAULT_NO_VPMU] = "no-vpmu",
};

static bool select_fault(const char *name)
{
	size_t i;

	if (machine.fault) {
		fprintf(stderr, "vpmu: this machine already has a fault\n");
		return false;
	}
	for (i = 1; i < G_N_ELEMENTS(fault_names); i++)
		if (!strcmp(name, fault_names[i]))
			machine.fault = i;

	if (!machine.fault) {
		fprintf(stderr, "vpmu: the faults are:");
		for (i = 1; i < G_N_ELEMENTS(fault_names); i++)
			fprintf(stderr, " %s", fault_names[i]);
		fprintf(stderr, "\n");
		return false;
	}
	if (!machine.guest && machine.fault != FAULT_DEAD_COUNTER) {
		fprintf(stderr, "vpmu: only a guest can have this fault\n");
		return false;
	}
	return true;
}

static bool parse(const char *argument)
{
	const char *value = strchr(argument, '=') + 1;

	if (g_str_has_prefix(argument, "model="))
		return machine_select(value);
	if (g_str_has_prefix(argument, "guest="))
		return qemu_plugin_bool_parse("guest", value, &machine.guest);
	if (g_str_has_prefix(argument, "kvm="))
		return qemu_plugin_bool_parse("kvm", value, &machine.kvm);
	return g_str_has_prefix(argument, "fault=") && select_fault(value);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	for (int i = 0; i < argc; i++) {
		if (!parse(argv[i])) {
			fprintf(stderr, "vpmu: cannot use %s\n", argv[i]);
			return -1;
		}
	}
	if (!machine.name) {
		fprintf(stderr, "vpmu: model=NAME is missing\n");
		return -1;
	}
	if (machine.kvm && (machine.guest || !machine.amd)) {
		fprintf(stderr, "vpmu: kvm=on needs an AMD model on bare metal\n");
		return -1;
	}
	if (machine.guest)
		machine_virtualise();
	machine.cpus = info->system.smp_vcpus;

	ignne_disable();
	cpus = qemu_plugin_scoreboard_new(sizeof(struct cpu));
	qemu_plugin_register_vcpu_init_cb(id, cpu_init, NULL);
	trace_install(id);
	return 0;
}
