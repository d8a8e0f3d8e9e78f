/* Operations of C that nothing performs. A line's comment lists its sites. */
#include <assert.h>
#include <stdatomic.h>

atomic_int word;
enum { kPublish = memory_order_release };

int unused(int expected, atomic_int* pointer) {
  atomic_init(pointer, 0);
  atomic_store_explicit(&word, 1, kPublish);          // sites: store release
  atomic_compare_exchange_weak(&word, &expected, 1);  // sites: cas seq_cst, cas-failure seq_cst
  assert(atomic_load(pointer));                       // sites: load seq_cst
  word = 1;                                           // sites: store seq_cst
  *pointer += 2;                                      // sites: update seq_cst
  --word;                                             // sites: update seq_cst
  pointer = &word;
  return *pointer;  // sites: load seq_cst
}

int main(void) {}
