/* The collector's whole protocol: the control thread, two mutators, two workers, a requester and shutdown.
 *
 * table.pml is printed from the C++ table. The rest follows control.hpp, requests.hpp and gate.hpp, with a critical
 * section or an atomic update as one step. Every choice of the policy and every answer of the heap is left open, and
 * the threads run for ever. Memory orders and lost notifications are the business of the checker's scenarios.
 */
#include "table.pml"

/* Always true. An assertion mentions one so that pan's message names the property. */
bit request_served = 1, cancellation_kept = 1, resumes_in_place = 1;
bit flags_follow_protocol = 1, pause_excludes = 1, start_has_end = 1;
#define check(property, holds) assert(property && (holds))

/* check.py plants one of these at a time, and expects the property that it names to fail. */
#define ERASES_REQUEST 1      /* breaks request_served */
#define SLEEPS_ON_REQUEST 2   /* breaks request_served_in_time */
#define SLEEPS_ON_FAILURE 3   /* breaks waiter_woken */
#define CLEARS_CANCELLATION 4 /* breaks cancellation_kept */
#define RESUMES_AT_MARK 5     /* breaks resumes_in_place */
#define CLEARS_FLAG_EARLY 6   /* breaks flags_follow_protocol */
#define ENTERS_IN_TWO_STEPS 7 /* breaks pause_excludes */
#define SKIPS_CANCELLED_END 8 /* breaks start_has_end */
#define SLEEPS_ON_SHUTDOWN 9  /* breaks shutdown_finishes */
#define STARVES_FULL 10       /* breaks request_served_in_time */
#define NEVER_YIELDS 11       /* breaks start_has_end_in_time */
#define GOES_ON_UNFINISHED 12 /* breaks resumes_in_place */
#define TRANSITS_IN_PAUSE 13  /* breaks pause_excludes */
byte fault;

/* A thread has at most one ticket unserved, so a set of tickets is a set of bits. Mutator n has bit n. */
#define STEP_FAILURE 4 /* Evacuation found no room, or the heap caught a worker's exception. */
#define FAILURES 7
#define CONCURRENT 8
#define FULL 16
#define EXPLICIT 24
byte pending;
bit shutdown, stopped;
bit allocation; /* Shutdown overrides it, so it is then kept clear to spare states. */

#define ALLOCATION_FAILURE 1
#define SHUTDOWN 2
#define DERIVED (shutdown -> SHUTDOWN : ((pending & FAILURES) -> ALLOCATION_FAILURE : 0))
byte cancellation;

#define MUTATORS 0
#define SUSPENDIBLE 1
bit closed[2], safepoint_lock;
byte inside[2];

byte state = Idle, flags, event;
byte working; /* A bit for each worker whose turn it is. */

/* What an observer knows. The protocol reads none of these. */
bit in_pause, in_session, unfinished;
byte next_work = InitMark, repeatable, started_after;

inline count_in(gate) {
  inside[gate]++; check(pause_excludes, !in_pause)
}

inline enter(gate) {
  if
  :: atomic { !closed[gate] -> count_in(gate) }
  :: !closed[gate] && fault == ENTERS_IN_TWO_STEPS -> count_in(gate)
  fi
}

inline stop_the_world() {
  atomic { !safepoint_lock -> safepoint_lock = 1; closed[SUSPENDIBLE] = 1 };
  atomic { inside[SUSPENDIBLE] == 0 -> closed[MUTATORS] = 1 };
  atomic { inside[MUTATORS] == 0 -> check(pause_excludes, !in_pause && inside[SUSPENDIBLE] == 0); in_pause = 1 }
}

inline resume_the_world() {
  in_pause = 0; closed[MUTATORS] = 0; closed[SUSPENDIBLE] = 0; safepoint_lock = 0
}

inline post(ticket) {
  pending = pending | ticket; cancellation = DERIVED
}

/* Leaving and entering stand for a poll that stops, for the blocked state, and for detaching and attaching. */
proctype mutator(byte ticket) {
  do
  :: enter(MUTATORS);
     if
     :: inside[MUTATORS]--
     :: atomic { allocation = !shutdown; inside[MUTATORS]-- }
     :: atomic { post(ticket); inside[MUTATORS]-- };
        !(pending & ticket) || stopped
     fi
  od
}

proctype worker(byte turn) {
end:
  do
  :: atomic { (working & turn) && PAUSED -> working = working & ~turn }
  :: (working & turn) && !PAUSED ->
     enter(SUSPENDIBLE);
yield:
     atomic {
       fault != NEVER_YIELDS || !closed[SUSPENDIBLE];
       inside[SUSPENDIBLE]--;
       if
       :: closed[SUSPENDIBLE] -> goto rejoin
       :: cancellation -> unfinished = 1
       :: true
       fi;
       working = working & ~turn;
       goto end
     };
rejoin:
     enter(SUSPENDIBLE);
     goto yield
  od
}

/* It also runs one safepoint operation of its own, which is what the suspendible set is for. */
proctype requester() {
  bit paused_once;
  do
  :: atomic { if :: post(CONCURRENT) :: post(FULL) fi };
     !(pending & EXPLICIT) || stopped
  :: !paused_once ->
     stop_the_world();
     atomic { resume_the_world(); paused_once = 1 }
  :: !stopped /* It need never ask again. */
  od
}

proctype stopper() {
end:
  do
  :: atomic { !shutdown -> shutdown = 1; cancellation = DERIVED; allocation = 0 }
  :: !shutdown /* Fairness must not force a shutdown, which would release every waiter. */
  od
}

#define HAS_WORK (allocation || (shutdown && fault != SLEEPS_ON_SHUTDOWN) || \
                  ((pending & FAILURES) && fault != SLEEPS_ON_FAILURE) || \
                  ((pending & EXPLICIT) && fault != SLEEPS_ON_REQUEST))

/* Requests::serve_and_wait, then policy::choose. */
inline choose() {
  atomic {
    if
    :: state == Idle ->
       if
       :: fault == ERASES_REQUEST && serving -> serving = serving | pending & EXPLICIT
       :: else
       fi;
       check(request_served, (serving & ~started_after) == 0);
       pending = pending & ~serving; serving = 0; started_after = 0
    :: else
    fi;
    cancellation = (fault == CLEARS_CANCELLATION && state == Idle -> 0 : DERIVED)
  };
  atomic {
    HAS_WORK;
    if
    :: shutdown -> event = Shutdown
    :: else ->
       if
       :: (pending & FAILURES) && (!(pending & FULL) || fault == STARVES_FULL) -> event = StartDegenerated
       :: pending -> event = StartFull
       :: pending == CONCURRENT || pending == 0 -> event = StartConcurrent
       :: pending == 0 -> event = 0
       fi
    fi;
    allocation = 0;
    if
    :: event && event != Shutdown ->
       check(start_has_end, !in_session);
       in_session = 1;
       asked = pending & EXPLICIT;
       serving = (state == Idle -> asked & CONCURRENT : serving)
    :: else
    fi
  }
}

/* The heap accepts a step only if it follows from the steps that it has seen. */
inline begin_work() {
  d_step {
    work = WORK;
    check(resumes_in_place,
          work == UpgradedFull || (PAUSED && work == repeatable) || (work == next_work && !unfinished));
    check(pause_excludes, !PAUSED || (in_pause && inside[MUTATORS] + inside[SUSPENDIBLE] == 0));
    check(flags_follow_protocol,
          work == UpgradedFull ||
          (flags & ~FORWARDED) == (work == Mark || work == FinalMark) * MARKING +
                                  (work == Evacuate || work == InitUpdateRefs) * EVACUATING +
                                  (work == UpdateRefs || work == FinalUpdateRefs) * UPDATING_REFS);
    unfinished = 0;
    repeatable = (CANCELLABLE -> work : 0);
    started_after = started_after | pending & (work == UpgradedFull -> EXPLICIT : (work == InitMark -> CONCURRENT : 0));
    working = (work == Mark || work == Evacuate || work == UpdateRefs -> 3 : 0)
  }
}

/* Control::work, and the check that follows a concurrent phase. */
inline end_work() {
  event = Done;
  if
  :: work == InitMark -> next_work = Mark
  :: work == Mark -> next_work = FinalMark
  :: work == FinalMark -> next_work = Evacuate
  :: work == FinalMark -> next_work = Reset; event = Abbreviate
  :: work == Evacuate -> next_work = InitUpdateRefs
  :: state == Evacuate -> next_work = Reset; event = Fold
  :: CANCELLABLE -> unfinished = 1; post(STEP_FAILURE)
  :: fault == GOES_ON_UNFINISHED && state == Mark -> next_work = FinalMark; unfinished = 1
  :: work == InitUpdateRefs -> next_work = UpdateRefs
  :: work == UpdateRefs -> next_work = FinalUpdateRefs
  :: work == FinalUpdateRefs -> next_work = Reset
  :: work == Reset -> next_work = InitMark
  :: DEGENERATED && (work == Mark || work == Evacuate || work == UpdateRefs || work == Reset) ->
     unfinished = 1; event = Upgrade
  :: work == UpgradedFull -> next_work = InitMark; serving = serving | asked
  :: true -> event = Shutdown /* The heap threw. */
  fi;
  if
  :: CANCELLABLE && cancellation && event != Shutdown -> event = (cancellation == SHUTDOWN -> Shutdown : Cancel)
  :: else
  fi;
  work = 0
}

proctype control() {
  byte asked, serving, work, before;
  bit owns_pause, joined;
  do
  :: state == Stopped -> break
  :: else ->
     if
     :: BETWEEN_COLLECTIONS -> choose()
     :: atomic { !BETWEEN_COLLECTIONS && cancellation == SHUTDOWN -> event = Shutdown }
     :: !BETWEEN_COLLECTIONS && cancellation != SHUTDOWN ->
        if
        :: PAUSED && !owns_pause ->
           stop_the_world();
           atomic {
             owns_pause = 1;
             if
             :: DEGENERATED || state == Full ->
                serving = serving | pending & FAILURES;
                started_after = started_after | pending & FAILURES
             :: else
             fi;
             begin_work()
           }
        :: atomic { !PAUSED || owns_pause -> begin_work() }
        fi;
        atomic {
          working == 0 && (owns_pause || !closed[SUSPENDIBLE]) ->
          joined = !owns_pause;
          inside[SUSPENDIBLE] = inside[SUSPENDIBLE] + joined;
          end_work()
        }
     fi;
     atomic {
       /* A transition outside a step joins the suspendible set. */
       !event || owns_pause || joined || !closed[SUSPENDIBLE] || fault == TRANSITS_IN_PAUSE;
       check(pause_excludes, !event || owns_pause || !in_pause);
       before = flags;
       if
       :: event -> take()
       :: else
       fi;
       if
       :: fault == RESUMES_AT_MARK && state == DegeneratedEvacuate -> state = DegeneratedMark
       :: fault == CLEARS_FLAG_EARLY && state == FinalUpdateRefs -> flags = flags & ~UPDATING_REFS
       :: else
       fi;
       check(flags_follow_protocol,
             flags == before || owns_pause ||
             (event == Fold && !in_pause && !unfinished && (flags ^ before) == EVACUATING));
       check(flags_follow_protocol, state != Idle || (flags & ~FORWARDED) == 0);
       check(resumes_in_place, state != Idle || (next_work == InitMark && !unfinished));
       check(cancellation_kept, cancellation == DERIVED);
       inside[SUSPENDIBLE] = inside[SUSPENDIBLE] - joined;
       if
       :: owns_pause && !DEGENERATED -> resume_the_world(); owns_pause = 0
       :: else
       fi;
       if
       :: BETWEEN_COLLECTIONS && !(fault == SKIPS_CANCELLED_END && event == Cancel) -> in_session = 0; asked = 0
       :: else
       fi;
       before = 0; event = 0; joined = 0
     }
  od;
  atomic {
    check(start_has_end, !in_session && !owns_pause);
    stopped = 1;
    /* Nothing reads these again, and forgetting them merges the states that follow. */
    flags = 0; serving = 0; started_after = 0; next_work = 0; repeatable = 0; unfinished = 0
  }
}

init {
  atomic {
    c_code { now.fault = atoi(getenv("FAULT")); };
    run control(); run mutator(1); run mutator(2); run worker(1); run worker(2); run requester(); run stopper()
  }
}

ltl request_served_in_time { always eventually (!(pending & EXPLICIT) || stopped) }
ltl waiter_woken { always eventually (!(pending & 1) || stopped) } /* The other mutator is its mirror image. */
ltl shutdown_finishes { always (shutdown implies eventually stopped) }
ltl start_has_end_in_time { always eventually (!in_session) }
