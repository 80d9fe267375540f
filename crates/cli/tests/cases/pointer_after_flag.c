/* Members read a flag and then a pointer, which is published just before the flag is seen. Nothing may follow the older
   pointer. A fault handler stands in for the publishing thread, so that the worst timing comes every time. */
#include "case.h"
#include <signal.h>
#include <sys/mman.h>
static long count = 100, *_Atomic bound;
static _Atomic int *pending;

static void publish(int signal, siginfo_t *fault, void *context) {
  (void)signal, (void)context;
  CHECK(fault->si_addr == (void *)pending);
  bound = &count;
  mprotect((void *)pending, 1, PROT_READ);
}

static void *unreadable_page(void) { return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

int main(void) {
  long *stale = unreadable_page();
  pending = unreadable_page();
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = publish, .sa_flags = SA_SIGINFO}, NULL);
  for (int round = 0; round < 50; round++) {
    long shares[2] = {0};
    bound = stale;
    mprotect((void *)pending, 1, PROT_NONE);
#pragma omp parallel num_threads(2)
    {
      int is_pending = *pending;
      long *seen = bound;
      if (seen && !is_pending) {
        long share = *seen / omp_get_num_threads();
        shares[omp_get_thread_num()] = share;
      }
    }
    CHECK(shares[0] + shares[1] == count);
  }
  return ok();
}
