# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153,SC2154
# For ./boot: QEMU's command line, for the emulated machine and for the guest of a KVM host.

# pmcmod calls a machine emulated if its product name (x86) or its host's model (POWER) holds "TCG".
PRODUCT=QEMU-TCG
# An emulated POWER CPU offers none of the defences against speculation that pseries asks for.
PSERIES_CAPS=cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off

# Everything after the console's settings only saves time.
kernel_arguments() {
	local console=hvc0 clock=

	[ "$arch" != amd64 ] || console=ttyS0 clock=' no_timer_check tsc=reliable'
	echo "console=$console console_msg_format=syslog printk.time=1 loglevel=5 oops=panic" \
		"mitigations=off nokaslr norandmaps rodata=off cryptomgr.notests audit=0" \
		"init_on_alloc=0 lsm=lockdown,capability initcall_blacklist=init_ima,crypto_kdf108_init$clock"
}

# Sets the array "qemu" to the command that emulates the machine.
qemu_command() {
	local fault=$FAULT image=vmlinux gigabytes=1

	[[ ! $FAULT =~ ^(steady-clock|can-sleep)$ ]] || fault=
	# On waking, QEMU would write an unpacked image over the running kernel.
	[ "$FAULT" != can-sleep ] || image=vmlinuz
	[ "$arch" = amd64 ] || gigabytes=2
	[ -z "$host_kernel" ] || gigabytes=$((gigabytes + 2))
	qemu=(-M "$machine" -accel tcg -smp "$SMP" -m "${gigabytes}G" -nodefaults -nic none -display none
		-no-reboot -kernel "$kernel/$image" -initrd "$work/initrd" -append "$(kernel_arguments)")
	case $machine in
	pseries*)
		qemu+=(-M "$PSERIES_CAPS")
		;;&
	powernv*)
		# Powering off needs a service processor.
		qemu+=(-device 'ipmi-bmc-sim,id=bmc' -device 'isa-ipmi-bt,bmc=bmc,irq=10')
		;;&
	pseries* | powernv*)
		qemu=(qemu-system-ppc64 "${qemu[@]}" -cpu "$cpu")
		;;
	*)
		# The plugin raises interrupts through the APIC's memory-mapped registers.
		qemu=(qemu-system-x86_64 "${qemu[@]}" -smbios "type=1,product=$PRODUCT"
			-cpu "$cpu,check=off,x2apic=off,la57=off,ucode-rev=0x7fffffff"
			-plugin "$OUT/vpmu/vpmu.so,$vpmu${fault:+,fault=$fault}")
		# A nanosecond an instruction, whatever else the host does. With more CPUs QEMU crashes.
		[ "$FAULT" != steady-clock ] || qemu+=(-icount 'shift=0,sleep=off' -smp 1)
		;;
	esac
}

# Prints, one a line, the options of the QEMU that a KVM host runs. guest/kvm-host adds the serial ports.
kvm_guest_options() {
	printf '%s\n' -accel kvm -cpu host -smp "$SMP" -m 1G -nodefaults -nic none -display none \
		-no-reboot -L /lab/vmm/firmware -kernel /lab/guest/vmlinux -initrd /lab/guest/initrd \
		-append "$(kernel_arguments)"
	if [ "$arch" = amd64 ]; then
		# Each device that the guest probes costs it VM exits, which are slow to emulate.
		printf '%s\n' -M q35,hpet=off,i8042=off,sata=off,smbus=off,smm=off -smbios "type=1,product=$PRODUCT"
	else
		# The emulated hosts have no transactional memory, and cannot map XIVE into a guest.
		printf '%s\n' -M "pseries,x-vof=on,$PSERIES_CAPS,cap-htm=off,ic-mode=xics,host-model=$PRODUCT"
	fi
}
