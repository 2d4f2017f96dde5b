//go:build !linux

package safefile

func identify(h holder) holder { return h }

// gone is false, since only Linux tells enough to prove that a process has ended.
func (holder) gone() bool { return false }
