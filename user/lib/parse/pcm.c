// SPDX-License-Identifier: GPL-2.0
/* PCM's core/fixed,config=VALUE/, which gives IA32_FIXED_CTR_CTRL: four bits for each counter. */
#include "spec.h"

#define FIXED_KERNEL	 0x1
#define FIXED_USER	 0x2
#define FIXED_ANY_THREAD 0x4
#define FIXED_BITS	 4

static const char *const fixed_events[] = { "instructions", "cycles", "ref-cycles", "slots" };

bool is_pcm_fixed(const char *input)
{
	const char *rest = skip_prefix(input, "core/fixed");

	return rest && strchr(",/", *rest);
}

static int read_control(const struct event_list *list, const char *input, u64 *control,
			struct pmcctl_error *err)
{
	const char *value = strcasestr(input, ",config=");
	char number[EVENT_MAX_INPUT + 1] = "";

	if (list->target->pmus[0].hw.vendor != PMCMOD_VENDOR_INTEL)
		return error_set(err, PMCMOD_REASON_UNSUPPORTED, "%s has no fixed counters",
				 list->target->pmus[0].title);
	if (value) {
		value += strlen(",config=");
		snprintf(number, sizeof(number), "%.*s", (int)strcspn(value, ",/"), value);
	}
	if (text_to_u64(number, 0, control) && *control & 0x3333 &&
	    !(*control >> FIXED_BITS * ARRAY_SIZE(fixed_events)))
		return 0;
	error_format(err, PMCMOD_REASON_INVALID,
		     "config= must switch on some of the first four fixed counters");
	return error_hint(err, "core/fixed,config=0x333/ counts on three of them, in both modes.");
}

int list_add_pcm_fixed(struct event_list *list, const char *input, unsigned int group,
		       struct notes *notes, struct pmcctl_error *err)
{
	u64 control;

	if (read_control(list, input, &control, err))
		return error_context(err, "%s", input);
	for (unsigned int i = 0; control; i++, control >>= FIXED_BITS) {
		char event[sizeof("instructions/counter=fixed4294967295,any=1/uk")];

		if (!(control & (FIXED_USER | FIXED_KERNEL)))
			continue;
		snprintf(event, sizeof(event), "%s/counter=fixed%u%s/%s%s", fixed_events[i], i,
			 control & FIXED_ANY_THREAD ? ",any=1" : "",
			 control & FIXED_USER ? "u" : "", control & FIXED_KERNEL ? "k" : "");
		if (list_add(list, event, group, notes, err))
			return error_context(err, "%s", input);
	}
	return 0;
}
