// SPDX-License-Identifier: GPL-2.0
/* The little that the plugin needs to know about an instruction. */
#include "vpmu.h"

#define MAX_INSN_SIZE 15

static bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					  0x66, 0x67, 0xf0, 0xf2, 0xf3 };

	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

static enum kind decode_escaped(const uint8_t *opcode)
{
	switch (opcode[0]) {
	case 0x01:
		return opcode[1] == 0xd8 ? VMRUN : PLAIN;
	case 0x30:
		return WRMSR;
	case 0x32:
		return RDMSR;
	case 0x33:
		return RDPMC;
	case 0x80 ... 0x8f:
		return BRANCH;
	case 0xa2:
		return CPUID;
	default:
		return PLAIN;
	}
}

/* Branches are the near jumps, calls and returns. */
enum kind decode(const struct qemu_plugin_insn *insn)
{
	uint8_t bytes[MAX_INSN_SIZE + 2] = {};
	const uint8_t *at = bytes;
	bool repeated = false;

	qemu_plugin_insn_data(insn, bytes, MAX_INSN_SIZE);
	for (; is_prefix(*at); at++)
		repeated |= *at == 0xf2 || *at == 0xf3;

	switch (at[0]) {
	case 0x0f:
		return decode_escaped(at + 1);
	case 0x6c ... 0x6f:
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		return repeated ? REPEATED : PLAIN;
	case 0x70 ... 0x7f:
	case 0xc2 ... 0xc3:
	case 0xe0 ... 0xe3:
	case 0xe8 ... 0xe9:
	case 0xeb:
		return BRANCH;
	case 0xcc ... 0xcd:
		return TRAP;
	case 0xff:
		return (at[1] & 0x38) == 0x10 || (at[1] & 0x38) == 0x20 ? BRANCH : PLAIN;
	default:
		return PLAIN;
	}
}
