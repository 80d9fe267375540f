/* Exports nothing, so its hash table is empty. */
#include <stdlib.h>

__attribute__((visibility("hidden"), used)) char *look(const char *name) { return getenv(name); }
