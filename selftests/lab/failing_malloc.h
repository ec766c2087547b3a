/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAB_FAILING_MALLOC_H
#define LAB_FAILING_MALLOC_H

/* Each allocation takes one off, and the one that takes the last fails. At 0, none does. */
extern unsigned long allocations_to_failure;

#endif /* LAB_FAILING_MALLOC_H */
