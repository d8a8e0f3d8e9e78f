"""Faults to plant in the checker. Each puts one expression in the place of another."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    catcher: str  # A file in programs/cases, "scripts" for the oracles in library/, or "marks" for those.
    file: str  # Under models/checker/runtime.
    right: str
    wrong: str


LOCKS = "library/locks.cpp"
LIVES = "library/object_life.cpp"
REUSE = "execution/reuse.cpp"
ROUNDS = "loops/idle_rounds.cpp"
TIME = "execution/time.cpp"
DECISIONS = "marks/decisions.cpp"
MEMORY_MARKS = "marks/memory_marks.cpp"

FAULTS = [
    Fault("locked_lock_is_destroyed", "lives", LOCKS, "state_of(lock) != unlocked", "false"),
    Fault("holder_may_try_again", "lives", LOCKS, "must_not_hold != 0", "false"),
    Fault("readers_synchronise", "lives", "library/lock_words.hpp", "step.of_reader", "false"),
    Fault("try_lock_waits", "scripts", "library/lock_words.hpp", "patience == Patience::kEndless", "true"),
    Fault("bad_time_is_accepted", "lives", "library/lock_words.hpp", "time.is_valid()", "true"),
    Fault("destroyed_lock_lives_on", "lives", LIVES, "state == kDestroyed", "false"),
    Fault("fresh_memory_is_a_lock", "lives", LIVES, "state == kFreshOnHeap || state == kFreshOnStack", "false"),
    Fault("second_initialisation_is_free", "lives", LIVES, "seal_of(object) == address_of(object)", "false"),
    Fault("held_lock_is_initialised", "lives", LIVES, "context::is_held(object)", "false"),
    Fault("waiters_are_forgotten", "lives", "library/conditions.cpp", "only_mutexes().contains(condition)", "false"),
    Fault("any_mutex_will_do", "lives", "library/conditions.cpp", "wait.operand != address_of(mutex)", "false"),
    Fault("held_mutex_may_end", "lives", "execution/heap.cpp", "lock.is_standard", "false"),
    Fault("ended_variable_lives_on", "memory", "execution/variables.cpp", "type == AccessType::kEnded", "true"),
    Fault("index_may_leave_block", "memory", "execution/access_hooks.cpp", "base <= block->bytes().end", "false"),
    Fault("allocation_is_no_write", "memory", "execution/heap.cpp", "(would_be_replaced)", "true"),
    Fault("blocks_are_never_reused", "scripts", REUSE, "freed.could_hold(block.size)", "false"),
    Fault("ids_are_never_reused", "scripts", REUSE, "identity.thread != 0", "false"),
    Fault("ids_have_one_order", "memory", REUSE, "by_order && first->identity.block == Identity::kThreadId", "false"),
    Fault("numbers_tell_nothing", "memory", REUSE, "is_exposed(one) && is_exposed(other)", "false"),
    Fault("reuse_is_never_declined", "memory", REUSE, "knows_of_permit(reuse.given_up)", "false"),
    Fault("contended_store_is_idle", "loops", ROUNDS, "assumptions.is_suspect(address)", "false"),
    Fault("round_may_change_memory", "loops", ROUNDS, "memory_is_unchanged(thread, snapshot)", "true"),
    Fault("round_fails_no_try_lock", "loops", ROUNDS, "locks && must_keep_lock(thread, event)", "false"),
    Fault("round_spends_no_notify", "waiting", ROUNDS, "kept > 0 && wakes <= kept", "false"),
    Fault(
        "old_reading_ends_a_loop", "time", ROUNDS, "reading_that_ends(event.action) <= before.clock_readings", "false"
    ),
    Fault("clocks_share_an_epoch", "time", TIME, "clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE", "true"),
    Fault("sleep_is_work", "time", TIME, "only_slept ? kLongestTick : kHorizon", "kHorizon"),
    Fault("branch_goes_one_way", "time", DECISIONS, "could_be_true != could_be_false", "true"),
    Fault(
        "threads_never_contradict",
        "time",
        DECISIONS,
        "runtime.state.deciders == 0 || could_hold(all_conditions())",
        "true",
    ),
    Fault("atomics_drop_marks", "marks", "marks/atomic_marks.cpp", "source != kNoEvent && !object.mixed", "false"),
    Fault("nothing_wraps", "marks", "marks/formula.cpp", "number.least >= -half && number.most < half", "true"),
    Fault("carry_goes_nowhere", "marks", "marks/terms.cpp", "any | -any", "any & 1U"),
    Fault("copy_initialises", "marks", MEMORY_MARKS, "uninitialised_bytes(word) & bytes_of_word(first, part)", "0"),
    Fault("any_rounds_are_alike", "time", "loops/thread_snapshots.cpp", "is_back_at(thread, earlier)", "true"),
    Fault("blocks_have_one_order", "memory", "marks/block_order.cpp", "higher == nullptr", "true"),
    Fault("gaps_can_be_jumped", "memory", "execution/access_hooks.cpp", "crosses_a_gap(base, address)", "false"),
]
