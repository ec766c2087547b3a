/* SPDX-License-Identifier: GPL-2.0 */
/*
 * workloads/steps.S runs a script of steps. A step is a loop, then one system
 * call, then a choice of the next step by whether the call returned 0. All steps
 * run the same instructions, so the length of any script can be added up.
 *
 * The script is the program's stdin, which it maps privately at STEPS_ADDRESS, so
 * that arguments can point into it. It begins with an array of the first steps'
 * addresses, and argc is the index in that.
 */
#ifndef SELFTESTS_STEPS_H
#define SELFTESTS_STEPS_H

#define STEPS_ADDRESS 0x20000000
#define STEPS_SIZE    0x40000

/* The offsets of a step's 64-bit fields */
#define STEP_TURNS    0
#define STEP_CALL     8
#define STEP_ARGS     16
#define STEP_IF_ZERO  56
#define STEP_IF_OTHER 64

#define STEP_NR_ARGS 5

/* In user mode: before the first step; in a turn; up to and with the call; and after the call */
#ifdef __powerpc64__
#define START_INSTRUCTIONS  13
#define TURN_INSTRUCTIONS   500
#define CALL_INSTRUCTIONS   9
#define RETURN_INSTRUCTIONS 4
#else
#define START_INSTRUCTIONS  10
#define TURN_INSTRUCTIONS   2
#define CALL_INSTRUCTIONS   8
#define RETURN_INSTRUCTIONS 5
#endif

#endif /* SELFTESTS_STEPS_H */
