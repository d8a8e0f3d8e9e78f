// Shorthand for the C programs.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define LOAD(object, order) atomic_load_explicit(&(object), memory_order_##order)
#define STORE(object, value, order) atomic_store_explicit(&(object), value, memory_order_##order)
#define FENCE(order) atomic_thread_fence(memory_order_##order)

// Runs each function on a thread of its own, and waits for all.
#define TOGETHER(...) run_together((Task[]){__VA_ARGS__, NULL})

typedef void (*Task)(void);

static void* run_task(void* task) {
  (*(Task*)task)();
  return NULL;
}

static void run_together(Task* tasks) {
  if (*tasks == NULL) return;
  pthread_t thread;
  pthread_create(&thread, NULL, run_task, tasks);
  run_together(tasks + 1);
  pthread_join(thread, NULL);
}
