/* One import of each kind. */
#include <stdlib.h>
#include <string.h>

int clean(int), nowhere(int);
void *old_memcpy(void *, const void *, size_t);
__asm__(".symver old_memcpy, memcpy@GLIBC_2.2.5");

int (*in_data)(const char *) = atoi;
char *with_addend = (char *)atol + 1;
static int local;
int *relative = &local;

int own(int x) { return x + 7; }
/* libc's comes first in the search. */
int getpagesize(void) { return 1; }

int calls_own(int x) { return own(x); }
int calls_clean(int x) { return clean(x); }
int calls_interposed(void) { return getpagesize(); }
int calls_nowhere(int x) { return nowhere(x); }
size_t calls_ifunc(const char *s) { return strlen(s); }
void *calls_old(void *to, void *from, size_t n) { return old_memcpy(to, from, n); }
void *takes_address(void) { return (void *)getenv; }
