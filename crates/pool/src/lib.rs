//! Teams of members and the threads that carry them.
