// SPDX-License-Identifier: GPL-2.0
/* The fields of a record, which depend on its event's sample_type; see perf_event_open(2). */
#include "reader.h"

/* BEFORE_ID is the fields that precede a sample's id. ONE_WORD is all that take one word. */
#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define ONE_WORD                                                                       \
	(PERF_SAMPLE_IDENTIFIER | BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
/* The fields that follow the time in a record that is not a sample */
#define AFTER_TIME \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack */
#define FORMAT_LOST BIT(4)

static const u64 *first_word(const struct perf_event_header *record)
{
	return (const u64 *)(record + 1);
}

static size_t nr_words(const struct perf_event_header *record)
{
	return record->size / sizeof(u64) - 1;
}

/* perf gives the id 0 to the records that it makes up, and means the first event. */
static int find_event(const struct perfdata *file, u64 id, size_t *event)
{
	const size_t *index = id ? dict_find(&file->ids, &id, sizeof(id)) : NULL;

	*event = index ? *index : 0;
	return id && !index ? -1 : 0;
}

/* The id has the same place in the samples of all events, or they could not be told apart. */
static int find_sample_event(const struct perfdata *file, const struct perf_event_header *record,
			     size_t *event)
{
	const u64 type = file->events[0].attr.sample_type;
	size_t at;

	*event = 0;
	if (file->nr_events == 1)
		return 0;
	at = type & PERF_SAMPLE_IDENTIFIER ? 0 : hweight64(type & BEFORE_ID);
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || at >= nr_words(record))
		return -1;
	return find_event(file, first_word(record)[at], event);
}

/* Returns the length in words of the PERF_SAMPLE_READ at @word; over @left if it is cut off. */
static u64 read_format_words(u64 format, const u64 *word, size_t left)
{
	const u64 times = hweight64(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	const u64 each = 1 + hweight64(format & (PERF_FORMAT_ID | FORMAT_LOST));

	if (!(format & PERF_FORMAT_GROUP))
		return times + each;
	return left && *word < left ? 1 + times + *word * each : left + 1;
}

static int parse_chain(const struct perf_event_attr *attr, const u64 *word, size_t left,
		       struct sample *sample)
{
	const u64 skipped = attr->sample_type & PERF_SAMPLE_READ
				    ? read_format_words(attr->read_format, word, left)
				    : 0;

	if (skipped >= left || word[skipped] >= left - skipped)
		return -1;
	sample->chain = &word[skipped + 1];
	sample->chain_len = word[skipped];
	return 0;
}

int perfdata_sample(const struct perfdata *file, const struct perf_event_header *record,
		    struct sample *sample)
{
	const u64 *word = first_word(record), *end = word + nr_words(record);
	const struct perf_event_attr *attr;
	u32 pair[2] = { UINT32_MAX, UINT32_MAX };
	u64 type;

	if (find_sample_event(file, record, &sample->event))
		return -1;
	attr = &file->events[sample->event].attr;
	type = attr->sample_type;
	if (hweight64(type & ONE_WORD) > nr_words(record))
		return -1;

	sample->mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	word += !!(type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = type & PERF_SAMPLE_IP ? *word++ : 0;
	if (type & PERF_SAMPLE_TID)
		memcpy(pair, word++, sizeof(pair));
	sample->pid = pair[0];
	sample->tid = pair[1];
	sample->time = type & PERF_SAMPLE_TIME ? *word++ : 0;
	word += !!(type & PERF_SAMPLE_ADDR) + !!(type & PERF_SAMPLE_ID) +
		!!(type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = UINT32_MAX;
	if (type & PERF_SAMPLE_CPU)
		memcpy(&sample->cpu, word++, sizeof(sample->cpu));
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *word++;
	else
		sample->period = attr->freq ? 1 : attr->sample_period;

	sample->chain_len = 0;
	return type & PERF_SAMPLE_CALLCHAIN ? parse_chain(attr, word, end - word, sample) : 0;
}

int perfdata_sample_id(const struct perfdata *file, const struct perf_event_header *record,
		       struct sample *sample)
{
	const size_t nr = nr_words(record);
	const u64 *end = first_word(record) + nr;
	u64 type = file->events[0].attr.sample_type;
	size_t back;

	*sample = (struct sample){};
	if (!file->events[0].attr.sample_id_all)
		return 0;
	if (file->nr_events > 1 && (type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))) {
		back = type & PERF_SAMPLE_IDENTIFIER ? 1 : hweight64(type & AFTER_TIME);
		if (back > nr || find_event(file, *(end - back), &sample->event))
			return -1;
		type = file->events[sample->event].attr.sample_type;
	}
	if (!(type & PERF_SAMPLE_TIME))
		return 0;
	back = 1 + hweight64(type & AFTER_TIME);
	if (back > nr)
		return -1;
	sample->time = *(end - back);
	return 0;
}

const char *perfdata_text(const struct perf_event_header *record, size_t offset)
{
	const char *start = (const char *)record;

	if (offset >= record->size || !memchr(start + offset, '\0', record->size - offset))
		return NULL;
	return start + offset;
}
