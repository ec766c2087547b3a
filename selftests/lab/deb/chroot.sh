#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# In the guest: mounts the Debian root and runs packages.sh.

set -e
for module in loop squashfs overlay; do
	insmod $module.ko
done
mkdir /image /changes /debian
mount -t squashfs -o loop,ro root.squashfs /image
mount -t tmpfs tmpfs /changes
mkdir /changes/files /changes/work
mount -t overlay -o lowerdir=/image,upperdir=/changes/files,workdir=/changes/work overlay /debian
for dir in dev proc sys run tmp; do
	mkdir -p /debian/$dir
	mount -o rbind /$dir /debian/$dir
done
cp ./*.deb packages.sh complete.zsh pmcmod.ko /tmp
PATH=/usr/sbin:/usr/bin chroot /debian /bin/bash /tmp/packages.sh
