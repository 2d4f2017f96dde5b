// Package probe loads a CUDA library and calls into it, in a child process, so
// that a library which crashes or hangs costs only that one answer.
//
// The child is this program again. Its main must call [Serve] first.
package probe
