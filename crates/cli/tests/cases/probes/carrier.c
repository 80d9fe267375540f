/* Prints whether the opener's thread ever ran member 1. No member can ask, so the member faults on a closed page and
   the handler looks. */
#include "../case.h"
#include <signal.h>
#include <sys/mman.h>
static volatile char *page;
static volatile int carried;
static void open_page(int number) {
  carried |= number == SIGSEGV && gettid() == getpid();
  mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
}
int main(void) {
  page = mmap(0, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, open_page);
  for (int round = 0; round < QUIET && !carried; round++) {
    mprotect((void *)page, 1, PROT_NONE);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) *page = 1;
  }
  puts(carried ? "carried" : "own");
}
