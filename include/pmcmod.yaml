# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: pmcmod
protocol: genetlink
uapi-header: linux/pmcmod.h

doc: >-
  Programs and reads CPU performance counters. Every operation needs
  CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace. A command that is
  refused for a reason sends a reply holding a refusal, and then its error.

definitions:
  -
    name: vendor
    type: enum
    doc: Who designed the PMU.
    entries:
      - unknown
      - intel
      - amd
      - power
  -
    name: env
    type: enum
    doc: Where the kernel runs; guest is any other hypervisor.
    entries:
      - metal
      - guest
      - kvm
      - powervm
      - vmware
      - hyperv
      - xen
  -
    name: feature
    type: flags
    doc: What a core type implements.
    entries:
      - smt
      - emulated
      - any-thread
      - tsx
      - force-abort
      - umask2
      - eq
      - host-guest
      - core-msrs
      - compat
      - doubtful-model
  -
    name: companion
    type: flags
    doc: Registers that qualify an event.
    entries:
      - offcore0
      - offcore1
      - frontend
      - omr0
      - omr1
      - omr2
      - omr3
      - mmcrc
  -
    name: reason
    type: enum
    doc: Why a request was refused.
    entries:
      - none
      - invalid
      - hypervisor-only
      - not-exposed
      - conflict
      - busy
      - permission
      - unsupported
      - not-found
      - unknown-event
      - no-module
      - system
      - usage
  -
    name: event-flag
    type: flags
    doc: Privilege levels to leave out.
    entries:
      - no-user
      - no-kernel
      - no-hypervisor
  -
    name: scope
    type: enum
    doc: What a session counts.
    entries:
      - cpu
      - process
      - thread
      - self
      - cgroup
  -
    name: session-flag
    type: flags
    doc: Options of a session.
    entries:
      - inherit
      - on-exec
      - stopped
      - no-trial
      - user-read
      - shared
      - per-thread
      - stacks
  -
    name: state
    type: enum
    doc: Whether a session counts.
    entries:
      - stopped
      - running
  -
    name: action
    type: enum
    doc: What session-set does.
    entries:
      - start
      - stop
      - reset
  -
    name: count-flag
    type: flags
    doc: Doubts about a count.
    entries:
      - clobbered
      - may-have-wrapped
      - interrupted
      - incomplete
      - unconfirmed
      - undercounting
      - yielded

attribute-sets:
  -
    name: pmcmod
    attributes:
      -
        name: pad
        type: pad
      -
        name: id
        type: u64
        doc: A session's id, never reused while the module is loaded.
      -
        name: pmu
        type: nest
        nested-attributes: pmu
      -
        name: set
        type: nest
        nested-attributes: set
        multi-attr: true
        doc: Events that count together. Sets of one core type take turns.
      -
        name: cpu
        type: u32
        multi-attr: true
        doc: A request without any means all, also those that come online later.
      -
        name: scope
        type: u32
        enum: scope
      -
        name: pid
        type: u32
        multi-attr: true
        doc: In the sender's namespace, for the process and thread scopes.
      -
        name: flags
        type: u32
        enum: session-flag
      -
        name: lease-fd
        type: u32
        doc: An open /dev/pmcmod, whose last close ends the session.
      -
        name: rotate-us
        type: u32
        doc: >-
          The mean length of a turn, from 1000 to 25000. The default is 4000, and
          for a shared session begins shorter.
        checks:
          min: 1000
          max: 25000
      -
        name: max-tasks
        type: u32
        doc: Live tasks to make room for, at most 4194304; 32768 by default.
        checks:
          min: 1
      -
        name: action
        type: u32
        enum: action
      -
        name: state
        type: u32
        enum: state
      -
        name: owner-uid
        type: u32
      -
        name: owner-pid
        type: u32
        doc: The creator's, in the reader's namespace, or 0.
      -
        name: leased
        type: flag
      -
        name: set-index
        type: u32
        doc: From 0, in the order of the request.
      -
        name: enabled-ns
        type: u64
        doc: The time for which this CPU counted for the session.
      -
        name: running-ns
        type: u64
        doc: The part of it that went to this set.
      -
        name: count
        type: nest
        nested-attributes: count
        multi-attr: true
        doc: One for each event of the set, in order.
      -
        name: reg
        type: nest
        nested-attributes: reg
        multi-attr: true
      -
        name: refusal
        type: nest
        nested-attributes: refusal
      -
        name: version
        type: string
        doc: The module's release.
      -
        name: avoided
        type: u64
        doc: Counters that are dead, or switched on by something else.
      -
        name: breaks
        type: u32
        doc: Rises whenever this CPU stops counting, and when it resumes after a gap.
      -
        name: resets
        type: u32
        doc: How often session-set has reset the session.
      -
        name: stops
        type: u32
        doc: How often session-set has stopped the session while it ran.
      -
        name: tasks
        type: u32
        doc: The tasks that the session follows and that have not begun to exit.
      -
        name: named-tasks
        type: u32
        doc: Those of them that the request named, as opposed to inherited ones.
      -
        name: cgroup-fd
        type: u32
        doc: An open directory of cgroup v2, for the cgroup scope.
      -
        name: cgroup
        type: string
        doc: The path of the session's cgroup, in the reader's cgroup namespace.
      -
        name: wait
        type: flag
        doc: Start a shared session even if perf has counters that it needs.
      -
        name: perf-counters
        type: u64
        doc: Those of the avoided counters that perf is using.
      -
        name: thread
        type: u32
        doc: A thread's number in its session. Unlike its id, this is never reused.
      -
        name: tid
        type: u32
        doc: A thread's id, in the pid namespace of the session's creator.
      -
        name: comm
        type: string
        doc: The thread's name when it last ran.
      -
        name: turns
        type: u64
        doc: The turns in which the set was counted.
      -
        name: time-squares
        type: nest
        nested-attributes: wide
        doc: The sum, over those turns, of the square of each one's running time.
      -
        name: ring-size
        type: u32
        doc: The bytes of each CPU's ring of samples, a power of two of at least a page.
      -
        name: restricted
        type: flag
        doc: The sender, or the session's creator, has only the rights of the module's group.
      -
        name: setid
        type: flag
        doc: A task of this restricted session began a set-id program, and was not counted further.
  -
    name: pmu
    attributes:
      -
        name: pad
        type: pad
      -
        name: index
        type: u32
      -
        name: vendor
        type: u32
        enum: vendor
      -
        name: cpu-id
        type: u32
        doc: EAX of CPUID leaf 1, or the PVR.
      -
        name: core-id
        type: u32
        doc: EAX of CPUID leaf 0x1a on a hybrid CPU, else 0.
      -
        name: version
        type: u32
        doc: Intel's or AMD's perfmon version, or the POWER generation.
      -
        name: counters
        type: u64
        doc: Bit n is counter n, and bit 32 + n is fixed counter n.
      -
        name: width
        type: u32
      -
        name: fixed-width
        type: u32
      -
        name: env
        type: u32
        enum: env
      -
        name: features
        type: u32
        enum: feature
      -
        name: companions
        type: u32
        enum: companion
        doc: Those that can be written from here.
      -
        name: absent-events
        type: u32
        doc: Intel's architectural events that CPUID denies.
  -
    name: set
    attributes:
      -
        name: pmu
        type: u32
        doc: The index of the core type; 0 by default.
        checks:
          max: 3
      -
        name: event
        type: nest
        nested-attributes: event
        multi-attr: true
      -
        name: reg
        type: nest
        nested-attributes: reg
        multi-attr: true
        doc: In replies, the planned values.
  -
    name: event
    attributes:
      -
        name: pad
        type: pad
      -
        name: code
        type: u64
        doc: As perf's config. In replies, the code as placed.
      -
        name: extra
        type: u64
        doc: As perf's config1.
      -
        name: counters
        type: u64
        doc: Narrows the counters that it may use.
      -
        name: flags
        type: u32
        enum: event-flag
      -
        name: label
        type: string
        doc: The client's name for it, at most 255 bytes.
        checks:
          max-len: 255
      -
        name: tag
        type: u32
        doc: The client's number for it, below 0xffffffff.
      -
        name: counter
        type: u32
        doc: In replies, where it was placed.
      -
        name: period
        type: u64
        checks:
          min: 1
        doc: Take a sample each time that the event has occurred so often.
      -
        name: frequency
        type: u32
        checks:
          min: 1
        doc: Instead, adjust the period to take so many samples a second.
  -
    name: count
    attributes:
      -
        name: pad
        type: pad
      -
        name: value
        type: u64
        doc: Not scaled. If clobbered, the total from before.
      -
        name: flags
        type: u32
        enum: count-flag
      -
        name: squares
        type: nest
        nested-attributes: wide
        doc: The sum, over the turns, of the square of each one's count.
      -
        name: products
        type: nest
        nested-attributes: wide
        doc: The sum, over the turns, of each one's count times its running time.
      -
        name: samples
        type: u64
        doc: The samples that were put into a ring.
      -
        name: lost
        type: u64
        doc: The samples for which the ring had no room.
      -
        name: throttled
        type: u64
        doc: The samples that were not taken because they came too fast, where that is known.
      -
        name: throttles
        type: u64
        doc: How often sampling was paused for that reason.
      -
        name: covered
        type: u64
        doc: The sum of the periods of the samples in the ring, to compare with the value.
      -
        name: pending
        type: u64
        doc: The part of the value that belongs to a period which has not ended, where that is known.
  -
    name: wide
    attributes:
      -
        name: pad
        type: pad
      -
        name: low
        type: u64
      -
        name: high
        type: u64
  -
    name: reg
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        type: string
      -
        name: value
        type: u64
  -
    name: refusal
    attributes:
      -
        name: pad
        type: pad
      -
        name: reason
        type: u32
        enum: reason
      -
        name: message
        type: string
      -
        name: hint
        type: string
      -
        name: set
        type: u32
      -
        name: event
        type: u32
        doc: The event at fault, within its set.
      -
        name: other
        type: u32
        doc: The event that it conflicts with.
      -
        name: bits
        type: u64
        doc: The offending bits, or the counters fought over.
      -
        name: session
        type: u64
        doc: The session in the way.

operations:
  list:
    -
      name: pmu-get
      doc: One message for each core type, with its online CPUs.
      attribute-set: pmcmod
      dump:
        reply:
          attributes:
            - pmu
            - cpu
            - version
            - restricted
    -
      name: plan-check
      doc: Plans without touching a register. One message for each set.
      attribute-set: pmcmod
      do:
        request:
          attributes:
            - set
            - cpu
            - scope
            - flags
        reply:
          attributes:
            - set
            - set-index
            - refusal
    -
      name: session-new
      doc: Creates a session, wholly or not at all.
      attribute-set: pmcmod
      do:
        request:
          attributes:
            - set
            - cpu
            - scope
            - pid
            - flags
            - lease-fd
            - rotate-us
            - max-tasks
            - cgroup-fd
            - wait
            - ring-size
        reply:
          attributes:
            - id
            - scope
            - flags
            - state
            - owner-uid
            - owner-pid
            - leased
            - avoided
            - perf-counters
            - cgroup
            - ring-size
            - restricted
            - setid
            - cpu
            - refusal
    -
      name: session-set
      doc: Starts, stops or resets a session.
      attribute-set: pmcmod
      do:
        request:
          attributes:
            - id
            - action
            - wait
        reply:
          attributes:
            - id
            - scope
            - flags
            - state
            - owner-uid
            - owner-pid
            - leased
            - avoided
            - perf-counters
            - cgroup
            - ring-size
            - restricted
            - setid
            - cpu
            - refusal
    -
      name: session-get
      doc: One session, or those of all users.
      attribute-set: pmcmod
      do:
        request:
          attributes:
            - id
        reply:
          attributes:
            - id
            - scope
            - flags
            - state
            - owner-uid
            - owner-pid
            - leased
            - avoided
            - perf-counters
            - cgroup
            - ring-size
            - restricted
            - setid
            - cpu
            - tasks
            - named-tasks
      dump:
        reply:
          attributes:
            - id
            - scope
            - flags
            - state
            - owner-uid
            - owner-pid
            - leased
            - avoided
            - perf-counters
            - cgroup
            - ring-size
            - restricted
            - setid
            - cpu
    -
      name: session-del
      doc: Ends a session.
      attribute-set: pmcmod
      do:
        request:
          attributes:
            - id
    -
      name: sets-get
      doc: One message for each set, as placed.
      attribute-set: pmcmod
      dump:
        request:
          attributes:
            - id
        reply:
          attributes:
            - set
            - set-index
    -
      name: counts-get
      doc: One message for each CPU and set, all from one moment.
      attribute-set: pmcmod
      dump:
        request:
          attributes:
            - id
        reply:
          attributes:
            - cpu
            - set-index
            - enabled-ns
            - running-ns
            - breaks
            - resets
            - stops
            - state
            - turns
            - time-squares
            - count
    -
      name: regs-get
      doc: The live registers, one message for each CPU that counts.
      attribute-set: pmcmod
      dump:
        request:
          attributes:
            - id
        reply:
          attributes:
            - cpu
            - reg
    -
      name: threads-get
      doc: For a per-thread session, one message for each thread and set. Ended threads stay.
      attribute-set: pmcmod
      dump:
        request:
          attributes:
            - id
        reply:
          attributes:
            - thread
            - tid
            - comm
            - set-index
            - enabled-ns
            - running-ns
            - breaks
            - resets
            - stops
            - state
            - turns
            - time-squares
            - count
