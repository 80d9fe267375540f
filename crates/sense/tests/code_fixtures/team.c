/* A runtime that hands each region to the test, which then plays one member after another. */
static __thread int member, members;
static __thread void (*launch)(void *, void *, void *), *context;

void set_member(int number, int size) { member = number, members = size; }
void set_launch(void (*function)(void *, void *, void *), void *argument) { launch = function, context = argument; }

int omp_get_thread_num(void) { return member; }
int omp_get_num_threads(void) { return members; }
int omp_get_thread_num_(void) { return member; }
void GOMP_parallel(void *entry, void *argument, unsigned size, unsigned flags) { launch(entry, argument, context); }
void GOMP_barrier(void) {}
