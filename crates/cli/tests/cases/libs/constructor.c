/* Calls the program from inside dlopen. */
void in_constructor(void);
static __attribute__((constructor)) void start(void) { in_constructor(); }
