// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <pmcmod/codes.h>

#include "base/textbuf.h"
#include "base/words.h"
#include "perf_users.h"

#define PERF_LINK  "anon_inode:[perf_event]"
#define VCPU_LINK  "anon_inode:kvm-vcpu"
#define MOST_NAMED 5
#define NAMES_LEN  384

/* Whether one of the descriptors of @pid links to something that begins with @prefix. */
static bool has_descriptor(pid_t pid, const char *prefix)
{
	const size_t len = strlen(prefix);
	const struct dirent *entry;
	char path[32], link[32];
	bool found = false;
	DIR *fds;
	int dir;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return false;
	dir = dirfd(fds);
	while (dir >= 0 && !found && (entry = readdir(fds))) {
		found = readlinkat(dir, entry->d_name, link, sizeof(link)) >= (ssize_t)len &&
			!memcmp(link, prefix, len);
	}
	closedir(fds);
	return found;
}

/* Returns the length. @text ends with a NUL, and is empty if the file cannot be read. */
static size_t read_small_file(const char *path, char *text, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = 0;

	if (fd >= 0) {
		len = read(fd, text, size - 1);
		close(fd);
	}
	if (len < 0)
		len = 0;
	text[len] = '\0';
	return len;
}

void perf_users_describe(pid_t pid, char *text, size_t size)
{
	char path[32], comm[32];

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	if (read_small_file(path, comm, sizeof(comm)))
		snprintf(text, size, "%.*s (pid %d)", (int)strcspn(comm, "\n"), comm, pid);
	else
		snprintf(text, size, "process %d", pid);
}

/*
 * Adds the name that QEMU was given: "-name web", or libvirt's "-name
 * guest=web,debug-threads=on".
 */
static void add_vm_name(struct textbuf *out, pid_t pid)
{
	char path[32], args[4096];
	const char *name;
	size_t len;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	len = read_small_file(path, args, sizeof(args));
	for (const char *arg = args; arg + strlen(arg) + 1 < args + len; arg = name) {
		name = arg + strlen(arg) + 1;
		if (!word_in(arg, "-name --name"))
			continue;
		name = skip_prefix(name, "guest=") ?: name;
		textbuf_add(out, "'%.*s' in ", (int)strcspn(name, ","), name);
		return;
	}
}

static bool find_holders(const char *link, char *text, size_t size)
{
	struct textbuf out = textbuf_init(text, size);
	const struct dirent *entry;
	DIR *proc = opendir("/proc");
	unsigned int nr = 0;
	char process[64];

	if (!proc)
		return false;
	while ((entry = readdir(proc))) {
		const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (!pid || !has_descriptor(pid, link) || ++nr > MOST_NAMED)
			continue;
		if (nr > 1)
			textbuf_add(&out, ", ");
		if (!strcmp(link, VCPU_LINK))
			add_vm_name(&out, pid);
		perf_users_describe(pid, process, sizeof(process));
		textbuf_add(&out, "%s", process);
	}
	closedir(proc);
	if (nr > MOST_NAMED)
		textbuf_add(&out, " and %u more", nr - MOST_NAMED);
	return nr;
}

bool perf_users_find(char *text, size_t size)
{
	return find_holders(PERF_LINK, text, size);
}

bool perf_users_find_vms(char *text, size_t size)
{
	return find_holders(VCPU_LINK, text, size);
}

/* The kernel does not show which kind of event a descriptor is for, nor which guest counts. */
void perf_users_explain(char *text, size_t size)
{
	struct textbuf out = textbuf_init(text, size);
	char names[NAMES_LEN];

	if (perf_users_find_vms(names, sizeof(names)))
		textbuf_add(&out, "; KVM uses perf for the guests that count, and runs %s", names);
	if (perf_users_find(names, sizeof(names)))
		textbuf_add(&out, "; perf events are open in %s, though software events do no harm",
			    names);
	if (geteuid())
		textbuf_add(&out, "; only root can see the processes of other users");
}

/* Each guest holds a reference to KVM's module, which is far cheaper to ask than /proc. */
static bool runs_x86_guests(void)
{
	static const char *const modules[] = { "/sys/module/kvm_intel", "/sys/module/kvm_amd" };
	char path[48], text[NAMES_LEN];

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		if (access(modules[i], F_OK))
			continue;
		snprintf(path, sizeof(path), "%s/refcnt", modules[i]);
		if (read_small_file(path, text, sizeof(text)))
			return *text != '0';
		/* KVM has no reference count if it is built in, or cannot be unloaded. */
		return perf_users_find_vms(text, sizeof(text));
	}
	return false;
}

static bool may_count_guests(const struct session_request *request)
{
	for (size_t i = 0; i < request->nr_pids; i++) {
		if (has_descriptor(request->pids[i], VCPU_LINK))
			return true;
	}
	return request->scope == PMCMOD_SCOPE_CPU || request->scope == PMCMOD_SCOPE_CGROUP;
}

static void note_what_is_counted(const struct event_list *list, struct notes *notes)
{
	if (list->target->pmus[0].hw.vendor != PMCMOD_VENDOR_AMD) {
		notes_add(
			notes,
			"the counts include the KVM guests in their scope, whose user and kernel modes count as :u and :k");
		return;
	}
	for (size_t i = 0; i < list->nr; i++) {
		if (list->events[i].hw.code & (AMD_GUEST_ONLY | AMD_HOST_ONLY))
			return;
	}
	notes_add(
		notes,
		"the counts include the KVM guests in their scope. An event with :G counts only guests, and one with :H only the host");
}

void perf_users_warn_of_vms(const struct session_request *request, struct notes *notes)
{
	char names[NAMES_LEN];

	if (!notes || !runs_x86_guests())
		return;
	if (request->list && may_count_guests(request))
		note_what_is_counted(request->list, notes);
	if (request->flags & PMCMOD_SESSION_SHARED)
		return;
	if (!perf_users_find_vms(names, sizeof(names)))
		snprintf(names, sizeof(names), "those of other users");
	notes_add(
		notes,
		"while the PMU is taken exclusively, counters in virtual machines may read 0 without an error: %s",
		names);
}
