// SPDX-License-Identifier: GPL-2.0
/*
 * The file owns the record's page and the rings. A mapping holds the file and the
 * file holds the module, so they outlive their session and any descriptor.
 */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "group.h"
#include "lease.h"
#include "sample/ring.h"
#include "scope/scope.h"

static int lease_open(struct inode *inode, struct file *file)
{
	struct pmcmod_lease *lease;

	if (!perfmon_capable() && !pmcmod_group_has_current())
		return -EPERM;

	lease = kzalloc_obj(*lease, GFP_KERNEL_ACCOUNT);
	if (!lease)
		return -ENOMEM;
	lease->record = (void *)get_zeroed_page(PMCMOD_GFP_MAPPED(GFP_KERNEL_ACCOUNT));
	if (!lease->record) {
		kfree(lease);
		return -ENOMEM;
	}
	init_waitqueue_head(&lease->readers);
	file->private_data = lease;
	return stream_open(inode, file);
}

static int lease_release(struct inode *inode, struct file *file)
{
	struct pmcmod_lease *lease = file->private_data;

	mutex_lock(&pmcmod_session_lock);
	pmcmod_session_end_lease(lease);
	mutex_unlock(&pmcmod_session_lock);
	pmcmod_rings_free(lease->rings);
	free_page((unsigned long)lease->record);
	kfree(lease);
	return 0;
}

static ssize_t lease_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	const struct pmcmod_lease *lease = file->private_data;
	struct pmcmod_record copy;

	if (!pmcmod_tasks_read_own(lease->record, &copy))
		return -ESRCH;
	size = min(size, sizeof(copy));
	return copy_to_user(buf, &copy, size) ? -EFAULT : size;
}

static struct pmcmod_ring_buffer **lease_rings(const struct pmcmod_lease *lease)
{
	/* Pairs with the release in pmcmod_session_create(). */
	return smp_load_acquire(&lease->rings);
}

static __poll_t lease_poll(struct file *file, poll_table *wait)
{
	struct pmcmod_lease *lease = file->private_data;

	poll_wait(file, &lease->readers, wait);
	return pmcmod_rings_are_filling(lease_rings(lease)) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int lease_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct pmcmod_lease *lease = file->private_data;

	if (vma->vm_pgoff)
		return pmcmod_rings_mmap(lease_rings(lease), vma);
	if (vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND, VM_MAYWRITE | VM_MAYEXEC);
	return vm_insert_page(vma, vma->vm_start, virt_to_page(lease->record));
}

static const struct file_operations lease_fops = {
	.owner = THIS_MODULE,
	.open = lease_open,
	.release = lease_release,
	.read = lease_read,
	.poll = lease_poll,
	.mmap = lease_mmap,
};

/* Anyone may open the node. lease_open() admits only CAP_PERFMON and the module's group. */
static struct miscdevice lease_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PMCMOD_DEVICE_NAME,
	.fops = &lease_fops,
	.mode = 0666,
};

struct pmcmod_lease *pmcmod_lease_of(const struct file *file)
{
	return file->f_op == &lease_fops ? file->private_data : NULL;
}

int __init pmcmod_lease_init(void)
{
	BUILD_BUG_ON(sizeof(struct pmcmod_record) > PAGE_SIZE);
	return misc_register(&lease_device);
}

void pmcmod_lease_exit(void)
{
	misc_deregister(&lease_device);
}
