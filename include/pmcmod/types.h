/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's basic vocabulary, for code that also runs in user space. */
#ifndef PMCMOD_TYPES_H
#define PMCMOD_TYPES_H

#ifdef __KERNEL__
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>
#else
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* As in the kernel, u64 prints with %llu on every architecture. */
typedef unsigned long long u64;
typedef long long s64;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint8_t u8;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#endif
#define BIT(n)		  (1UL << (n))
#define BIT_ULL(n)	  (1ULL << (n))
#define GENMASK_ULL(h, l) ((~0ULL >> (63 - (h))) & (~0ULL << (l)))
#define hweight32(x)	  ((unsigned int)__builtin_popcount(x))
#define hweight64(x)	  ((unsigned int)__builtin_popcountll(x))
#define __ffs64(x)	  ((unsigned int)__builtin_ctzll(x))
#define fls64(x)	  (64 - (unsigned int)__builtin_clzll(x)) /* x is not 0 */
#ifndef __printf
#define __printf(a, b) __attribute__((__format__(printf, a, b)))
#endif
#endif /* __KERNEL__ */

/* As the kernel's FIELD_GET() and FIELD_PREP(), which user space lacks. @mask may be a variable. */
static inline u64 pmc_field_get(u64 mask, u64 word)
{
	return (word & mask) >> __builtin_ctzll(mask);
}

static inline u64 pmc_field_prep(u64 mask, u64 value)
{
	return value << __builtin_ctzll(mask) & mask;
}

/* The lowest set bit of @map at or above @from, or 64. */
static inline unsigned int pmc_next_bit(u64 map, unsigned int from)
{
	return from < 64 && map >> from ? from + __ffs64(map >> from) : 64;
}

#define pmc_for_each_bit(bit, map) \
	for ((bit) = pmc_next_bit(map, 0); (bit) < 64; (bit) = pmc_next_bit(map, (bit) + 1))

#endif /* PMCMOD_TYPES_H */
