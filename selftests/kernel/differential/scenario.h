/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One scenario of the differential test, which a seed decides entirely.
 *
 * The workload runs in phases. After each, it is down to one task, which waits in
 * a pause until the test lets it go on. Pause 0 is where a session attaches to
 * it, and a disturbance takes place in each later one.
 *
 * scopes.c, disturbances.c and formats.c are tables: a new scope, disturbance,
 * breakdown or format is one more entry there.
 */
#ifndef DIFFERENTIAL_SCENARIO_H
#define DIFFERENTIAL_SCENARIO_H

#include <stdio.h>

#include "../stress.h"

#define MAX_CPUS   8 /* further ones are left alone */
#define MAX_PAUSES 5
#define MAX_PHASES (MAX_PAUSES + 1)
#define MAX_TASKS  64
#define NAME_LEN   32

#define CGROUP "pmcmod-differential"
/* More than any CPU has counters for */
#define TOO_MANY_EVENTS 12
#define MAX_NEIGHBOURS	3

/* The test and pmcctl stay on this CPU, so that the others run the workload alone. */
#define HOME_CPU 0

#define PICK(table) (&(table)[dice(ARRAY_SIZE(table))])

struct scenario;

/* What some tasks retired in user mode */
struct work {
	u64 instructions;
	u64 branches;
	u64 calls;
};

/* One stretch of one task on one CPU. Whatever a row should count is a sum of these. */
struct stretch {
	unsigned int phase;
	unsigned int task; /* 0 is the one that the command starts as */
	unsigned int cpu;
	struct work work;
};

/* The workload blocks in a write to this pipe, until the test closes the other end. */
struct pause {
	int reader;
	int writer;
};

struct workload {
	struct script *script;
	struct stretch *stretches;
	size_t nr_stretches;
	unsigned int nr_tasks;
	unsigned int phase; /* the one being written */
	u32 online;	    /* the CPUs that it may use in that phase */
	bool keeps_thread;  /* the main task never hands over to a new thread */
	bool names_tasks;   /* each task takes a name of its own; see task_name() */
	FILE *story;
};

struct scope {
	const char *name;
	/* Runs pmcctl and the workload to their ends, and leaves the output in @s. */
	void (*run)(struct scenario *s);
	const char *option; /* for pmcctl; the workload's id follows -p and -t */
	bool is_command;    /* pmcctl starts the workload, and so counts phase 0 too */
	bool reruns;	    /* it starts it several times, so there are no pauses */
	bool first_task_only;
	bool names_thread; /* the id is the main task's, and not its process's */
	bool whole_cpus;   /* other tasks are counted too */
	bool is_cgroup;	   /* the workload is put in CGROUP */
	bool lists_cpus;   /* it takes -C */
	bool is_total;	   /* the result is the session's total, which stop and reset change */
	bool needs_intervals;
	bool ends_with_tasks; /* no command sets the duration */
};

struct disturbance {
	const char *name;
	unsigned int weight;
	bool (*is_possible)(const struct scenario *s); /* NULL if always */
	/* Optional: chooses its argument, as the workload is written up to its pause. */
	unsigned int (*plan)(struct scenario *s);
	void (*act)(struct scenario *s, unsigned int argument);
	bool may_race; /* it may come just after the pause, while the workload runs */
};

struct incident {
	const struct disturbance *disturbance;
	unsigned int argument;
	bool races;
};

struct breakdown {
	const char *option;
	/* Names the row that holds @stretch. */
	void (*name_place)(const struct stretch *stretch, char place[NAME_LEN]);
	bool by_thread;
};

/* One event in one place, in one interval and, in some formats, on one core type */
struct row {
	char event[NAME_LEN];
	char place[NAME_LEN];
	char status[NAME_LEN];
	u64 count;
};

struct format {
	const char *option;
	/* Returns whether @line, one of all the @text, is a row. */
	bool (*parse)(const char *line, const char *text, struct row *row);
	bool needs_total;
};

struct scenario {
	u64 seed;
	const struct scope *scope;
	const struct breakdown *breakdown;
	const struct format *format;
	const char *events;
	bool takes_turns;
	bool intervals;
	bool exclusive;
	unsigned int first_neighbour; /* its kind, or 0 if the session is the first */
	u32 online_at_start;
	u32 cpus; /* those in scope */
	struct workload workload;
	unsigned int nr_pauses;
	struct pause pauses[MAX_PAUSES];
	struct pause timer; /* of the command that sets the duration */
	struct incident incidents[MAX_PAUSES];

	/* As it runs */
	unsigned int phase;	  /* the one that follows the present pause */
	bool counted[MAX_PHASES]; /* whether the result should hold that phase */
	bool outside[MAX_PHASES]; /* whether the workload had left its cgroup in that phase */
	pid_t pid;		  /* the workload's, unless pmcctl starts it */
	bool stopped;
	bool was_controlled; /* it was stopped or reset from outside */
	bool starved;
	bool had_rivals; /* perf or another session may have kept the events off the counters */
	char *output;
	char *story; /* all of the above in words, with what was run */
	size_t story_size;
};

/* workload.c */
void task_name(unsigned int id, char name[NAME_LEN]);
void workload_begin(struct workload *w, u32 online, bool names_tasks, FILE *story);
/* Adds random work that ends with only the main task left. */
void workload_add_work(struct workload *w);
void workload_leave_cpu(struct workload *w, unsigned int cpu);
/* Ends the phase. */
void workload_add_pause(struct workload *w, const struct pause *pause);
/* Returns a descriptor of the script. With one argument, the program only waits in @timer. */
int workload_finish(struct workload *w, const struct pause *timer);
void workload_free(struct workload *w);

struct pause pause_open(void);
/* Returns false if @watched, a pidfd, ended first. */
bool pause_await(const struct pause *pause, int watched);
/* The main task's id if it is not the leader of its process, or else 0. */
pid_t pause_thread_id(const struct pause *pause);
void pause_release(struct pause *pause);

/* scopes.c */
const struct scope *scope_draw(void);

/* disturbances.c */
unsigned int usable_cpus(void);
/* Takes the CPUs that are not in @online offline, and brings the others back. */
void set_online_cpus(u32 online);
bool can_hotplug(void);
const struct disturbance *disturbance_draw(const struct scenario *s);
void disturbances_end(struct scenario *s);

/* neighbours.c: other sessions and perf */
unsigned int neighbour_draw(struct scenario *s);
void neighbour_start(struct scenario *s, unsigned int kind);
void neighbour_end(struct scenario *s, unsigned int unused);
void neighbour_control(struct scenario *s, unsigned int unused);
/* The id of the session that is no neighbour, or 0. */
u64 own_session(void);
unsigned int perf_draw(struct scenario *s);
/* Has perf pin @nr events on each CPU, or ends those that it has. */
void perf_take_or_return(struct scenario *s, unsigned int nr);
void neighbours_end(struct scenario *s);

/* formats.c */
void read_topology(void);
const struct breakdown *breakdown_draw(const struct scope *scope);
const struct format *format_draw(bool is_total);
/* The rows of events in the output, in an array for free(). */
struct row *parse_rows(const struct scenario *s, size_t *nr);

/* verdict.c */
struct verdict {
	unsigned int wrong;
	unsigned int confirmed; /* counts above zero that were ok, and had both bounds */
	unsigned int flagged;
};

struct verdict judge(const struct scenario *s);

#endif /* DIFFERENTIAL_SCENARIO_H */
