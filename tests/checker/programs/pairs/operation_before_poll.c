// expect: assertion
// JDK-8266557, its load-load part: a helper acquires only the queue's first entry, so having matched the second it can
// read a poll from before that operation was published.
#include "../support/together.h"

atomic_int first_entry = 1, second_entry, poll_armed;

static void request(void) {
  STORE(poll_armed, 1, relaxed);
  STORE(second_entry, 1, release);
}

static void help(void) {
  if (!LOAD(first_entry, acquire) || !LOAD(second_entry, relaxed)) return;
#ifdef FIXED
  FENCE(acquire);
#endif
  assert(LOAD(poll_armed, relaxed));
}

int main(void) { TOGETHER(request, help); }
