// SPDX-License-Identifier: GPL-2.0
/* Writes a random script for workloads/steps.S, and adds up what each task retires on each CPU. */
#include <assert.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../machine.h"
#include "../steps.h"
#include "scenario.h"

#define MAX_STEPS 1024
#define MAX_DEPTH 2
/* The script's entries go by argc: the workload, the timer, and then one for each exec. */
#define ENTRY_MAIN  1
#define ENTRY_TIMER 2
#define MAX_ENTRIES 16

/* QEMU's POWER counts the kernel too, so there a loop must dwarf a system call. */
#define LEAST_TURNS (ON_POWER ? 100000 : 1000)
#define MOST_TURNS  (ON_POWER ? 400000 : 50000)

#define NEW_THREAD (CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FILES)

struct step {
	u64 turns;
	u64 call;
	u64 args[STEP_NR_ARGS];
	u64 if_zero;
	u64 if_other;
};

static_assert(offsetof(struct step, args) == STEP_ARGS, "steps.h");
static_assert(offsetof(struct step, if_other) == STEP_IF_OTHER, "steps.h");

/* A task, as far as its steps have been written */
struct task {
	unsigned int id;
	unsigned int cpu;
	unsigned int depth;
	bool is_helper;	  /* a thread beside another, which an exec would end */
	u64 *links[2];	  /* where its next step's address goes */
	struct work owed; /* what it retires on the way to that step */
	unsigned int nr_children;
	u64 threads; /* a bit for each that it has not waited for */
};

struct script {
	u64 entries[MAX_ENTRIES];
	pid_t thread_id;       /* the kernel writes it at a handover */
	u32 alive[MAX_TASKS];  /* futexes, which the kernel clears as each thread ends */
	u64 masks[MAX_CPUS];   /* each CPU alone */
	u64 argv[MAX_ENTRIES]; /* the program's name in all but the last */
	char program[NAME_LEN];
	char names[MAX_TASKS][NAME_LEN];
	struct step steps[MAX_STEPS];

	/* Only for writing it */
	unsigned int nr_steps;
	unsigned int nr_entries;
	struct task main;
};

static_assert(sizeof(struct script) <= STEPS_SIZE, "the mapping holds the script");

static const struct work start_work = { .instructions = START_INSTRUCTIONS };
static const struct work return_work = { .instructions = RETURN_INSTRUCTIONS, .branches = 1 };

/* Where the workload sees @field of the script */
static u64 address_of(const struct workload *w, const void *field)
{
	return STEPS_ADDRESS + ((const char *)field - (const char *)w->script);
}

static void add_stretch(struct workload *w, const struct task *task, u64 turns)
{
	w->stretches[w->nr_stretches++] = (struct stretch){
		.phase = w->phase,
		.task = task->id,
		.cpu = task->cpu,
		.work.instructions =
			task->owed.instructions + turns * TURN_INSTRUCTIONS + CALL_INSTRUCTIONS,
		.work.branches = task->owed.branches + turns,
		.work.calls = 1,
	};
}

static struct step *append_step(struct workload *w, struct task *task, const struct step *step)
{
	struct step *added = &w->script->steps[w->script->nr_steps++];

	assert(w->script->nr_steps <= MAX_STEPS);
	*added = *step;
	*task->links[0] = address_of(w, added);
	*task->links[1] = address_of(w, added);
	task->links[0] = &added->if_zero;
	task->links[1] = &added->if_other;
	return added;
}

/* A loop of random length, and then @call */
static struct step *add_step(struct workload *w, struct task *task, long call,
			     const u64 args[STEP_NR_ARGS])
{
	struct step step = { .turns = LEAST_TURNS + dice(MOST_TURNS - LEAST_TURNS), .call = call };

	memcpy(step.args, args, sizeof(step.args));
	add_stretch(w, task, step.turns);
	task->owed = return_work;
	return append_step(w, task, &step);
}

#define ADD_STEP(w, task, call, ...) \
	add_step(w, task, call, (u64[]){ __VA_ARGS__, [STEP_NR_ARGS] = 0 })

static void continue_at(struct task *task, u64 *link)
{
	task->links[0] = link;
	task->links[1] = link;
}

void task_name(unsigned int id, char name[NAME_LEN])
{
	snprintf(name, NAME_LEN, "task%u", id);
}

/* A new task has its parent's name, and an exec gives it the program's. */
static void take_name(struct workload *w, struct task *task)
{
	char *name = w->script->names[task->id];

	if (!w->names_tasks)
		return;
	task_name(task->id, name);
	ADD_STEP(w, task, SYS_prctl, PR_SET_NAME, address_of(w, name));
}

/* Adds a clone() to @parent, and returns the task that it makes. */
static struct task add_clone(struct workload *w, struct task *parent, u64 flags)
{
	struct task child = { .id = w->nr_tasks++, .cpu = parent->cpu, .owed = return_work };
	const u64 alive = address_of(w, &w->script->alive[child.id]);
	/* x86 takes the address to clear fourth, and POWER fifth. */
	struct step *step = ADD_STEP(w, parent, SYS_clone, flags, 0,
				     address_of(w, &w->script->thread_id), alive, alive);

	child.depth = parent->depth + 1;
	continue_at(&child, &step->if_zero);
	continue_at(parent, &step->if_other);
	take_name(w, &child);
	return child;
}

static void await_thread(struct workload *w, struct task *task, unsigned int id)
{
	ADD_STEP(w, task, SYS_futex, address_of(w, &w->script->alive[id]), FUTEX_WAIT, 1);
}

static void await_offspring(struct workload *w, struct task *task)
{
	for (; task->threads; task->threads &= task->threads - 1)
		await_thread(w, task, __builtin_ctzll(task->threads));
	for (; task->nr_children; task->nr_children--)
		ADD_STEP(w, task, SYS_wait4, -1, 0, __WNOTHREAD);
}

static void move_to(struct workload *w, struct task *task, unsigned int cpu)
{
	fprintf(w->story, " cpu%u", cpu);
	ADD_STEP(w, task, SYS_sched_setaffinity, 0, sizeof(u64),
		 address_of(w, &w->script->masks[cpu]));
	task->cpu = cpu;
}

static void migrate(struct workload *w, struct task *task)
{
	unsigned int cpu = dice(MAX_CPUS);

	/* To another CPU if there is one */
	while (!(w->online & BIT(cpu)) || (cpu == task->cpu && w->online != BIT(cpu)))
		cpu = dice(MAX_CPUS);
	move_to(w, task, cpu);
}

static void add_actions(struct workload *w, struct task *task);

static void spawn(struct workload *w, struct task *parent, bool is_thread)
{
	struct task child;

	if (parent->depth == MAX_DEPTH || w->nr_tasks == MAX_TASKS)
		return;
	child = add_clone(w, parent, is_thread ? NEW_THREAD | CLONE_CHILD_CLEARTID : SIGCHLD);
	child.is_helper = is_thread;
	if (is_thread)
		parent->threads |= BIT_ULL(child.id);
	else
		parent->nr_children++;

	fprintf(w->story, " %s(", is_thread ? "thread" : "child");
	add_actions(w, &child);
	ADD_STEP(w, &child, SYS_exit, 0);
	fputs(" )", w->story);
}

static void start_thread(struct workload *w, struct task *task)
{
	spawn(w, task, true);
}

static void start_child(struct workload *w, struct task *task)
{
	spawn(w, task, false);
}

static void exec_again(struct workload *w, struct task *task)
{
	struct script *script = w->script;
	const unsigned int argc = script->nr_entries;

	if (task->is_helper || argc == MAX_ENTRIES)
		return;
	await_offspring(w, task);
	fputs(" exec", w->story);
	ADD_STEP(w, task, SYS_execve, address_of(w, script->program),
		 address_of(w, &script->argv[MAX_ENTRIES - 1 - argc]));
	continue_at(task, &script->entries[script->nr_entries++]);
	task->owed = start_work;
	take_name(w, task);
}

/* The task ends, and a new thread goes on in its place. So a process outlives its leader. */
static void hand_over(struct workload *w, struct task *task)
{
	struct task heir;

	if (task->is_helper || w->nr_tasks == MAX_TASKS || (!task->depth && w->keeps_thread))
		return;
	await_offspring(w, task);
	fputs(" handover", w->story);
	ADD_STEP(w, task, SYS_set_tid_address, address_of(w, &w->script->alive[task->id]));
	heir = add_clone(w, task, NEW_THREAD | CLONE_PARENT_SETTID);
	heir.depth = task->depth;
	ADD_STEP(w, task, SYS_exit, 0);
	await_thread(w, &heir, task->id);
	*task = heir;
}

static void (*const actions[])(struct workload *w, struct task *task) = {
	migrate, migrate, migrate, start_thread, start_child, exec_again, hand_over,
};

static void add_actions(struct workload *w, struct task *task)
{
	for (unsigned int left = task->depth ? dice(3) : 1 + dice(4); left; left--)
		(*PICK(actions))(w, task);
	await_offspring(w, task);
}

void workload_begin(struct workload *w, u32 online, bool names_tasks, FILE *story)
{
	struct script *script = calloc(1, STEPS_SIZE);

	*w = (struct workload){
		.script = script,
		.stretches = calloc(MAX_STEPS, sizeof(*w->stretches)),
		.nr_tasks = 1,
		.online = online,
		.names_tasks = names_tasks,
		.story = story,
	};
	if (!script || !w->stretches)
		err(EXIT_FAILURE, "writing a script");
	snprintf(script->program, sizeof(script->program), "./steps");
	for (unsigned int i = 0; i < MAX_ENTRIES - 1; i++)
		script->argv[i] = address_of(w, script->program);
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++)
		script->masks[cpu] = BIT_ULL(cpu);
	for (unsigned int id = 0; id < MAX_TASKS; id++)
		script->alive[id] = 1;
	script->nr_entries = ENTRY_TIMER + 1;
	script->main = (struct task){ .cpu = HOME_CPU, .owed = start_work };
	continue_at(&script->main, &script->entries[ENTRY_MAIN]);
	take_name(w, &script->main);
}

void workload_add_work(struct workload *w)
{
	fprintf(w->story, "phase %u:", w->phase);
	add_actions(w, &w->script->main);
}

void workload_leave_cpu(struct workload *w, unsigned int cpu)
{
	if (w->script->main.cpu == cpu)
		move_to(w, &w->script->main, HOME_CPU);
}

/*
 * The write is larger than the pipe. So once there is something to read, the
 * task is in the kernel, and retires nothing until the test closes its end.
 */
static struct step pause_step(const struct pause *pause)
{
	return (struct step){
		.turns = 1,
		.call = SYS_write,
		.args = { pause->writer, STEPS_ADDRESS, 2UL * getpagesize() },
	};
}

void workload_add_pause(struct workload *w, const struct pause *pause)
{
	const struct step step = pause_step(pause);

	add_step(w, &w->script->main, SYS_write, step.args);
	fputc('\n', w->story);
	w->phase++;
}

int workload_finish(struct workload *w, const struct pause *timer)
{
	const struct step wait_step = pause_step(timer);
	const int fd = memfd_create("script", MFD_CLOEXEC);
	struct task timer_task = {};

	ADD_STEP(w, &w->script->main, SYS_exit_group, 0);
	fputc('\n', w->story);

	continue_at(&timer_task, &w->script->entries[ENTRY_TIMER]);
	append_step(w, &timer_task, &wait_step);
	append_step(w, &timer_task, &(struct step){ .turns = 1, .call = SYS_exit_group });
	if (fd < 0 || write(fd, w->script, STEPS_SIZE) != STEPS_SIZE)
		err(EXIT_FAILURE, "writing a script");
	return fd;
}

void workload_free(struct workload *w)
{
	free(w->stretches);
	free(w->script);
}

struct pause pause_open(void)
{
	int ends[2];

	if (pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) ||
	    fcntl(ends[0], F_SETPIPE_SZ, getpagesize()) != getpagesize())
		err(EXIT_FAILURE, "making a pipe");
	return (struct pause){ .reader = ends[0], .writer = ends[1] };
}

bool pause_await(const struct pause *pause, int watched)
{
	struct pollfd fds[] = { { pause->reader, POLLIN, 0 }, { watched, POLLIN, 0 } };

	if (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) < 0)
		err(EXIT_FAILURE, "poll");
	return fds[0].revents & POLLIN;
}

/* The task writes the head of its own script. To read less than a page makes no room for more. */
pid_t pause_thread_id(const struct pause *pause)
{
	char head[offsetof(struct script, thread_id) + sizeof(pid_t)];
	pid_t id;

	if (read(pause->reader, head, sizeof(head)) != sizeof(head))
		err(EXIT_FAILURE, "reading a thread's id");
	memcpy(&id, head + offsetof(struct script, thread_id), sizeof(id));
	return id;
}

void pause_release(struct pause *pause)
{
	if (pause->reader < 0)
		return;
	close(pause->reader);
	close(pause->writer);
	pause->reader = -1;
}
