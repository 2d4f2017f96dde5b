package cache

import "slices"

// features holds the words of a CPU target that are CPUID's registers: leaf 1
// ECX and EDX; 7.0 EBX, ECX and EDX; 0x80000001 ECX and EDX; 0xD.1 EAX; 0x80000008 EBX.
type features [9]uint32

// haswell has the features of Julia's target of that name.
var haswell = features{0: 0x34d83203, 2: 0x129, 5: 0x21}

// parseTargets reads what each target of the native image needs. It is nil for another architecture, or if the list cannot be read.
func parseTargets(data []byte, arch string) (targets []features) {
	const isUnknownCPU = 0x20
	c := &cursor{data: data}
	for count := c.number(4); count > 0 && !c.short; count-- {
		flags, words := c.number(4), c.number(4)
		enabled := &cursor{data: c.bytes(4 * words)}
		c.bytes(4 * words) // the disabled features
		c.text()           // the name, which plays no part
		c.text()           // further features

		var target features
		for i := range target {
			target[i] = uint32(enabled.number(4))
		}
		if flags&isUnknownCPU == 0 {
			targets = append(targets, target)
		}
	}
	if c.short || arch != "x86_64" {
		return nil
	}
	return targets
}

// RunsHere reports whether Julia accepts the file on this machine's CPU.
func (f *File) RunsHere() bool { return f.runsOn(hostFeatures()) }

// RunsOnHaswell reports whether it does so on any x86-64 CPU since 2013.
func (f *File) RunsOnHaswell() bool { return f.runsOn(haswell) }

// runsOn reports whether a CPU has every feature of one of the targets.
func (f *File) runsOn(cpu features) bool {
	if f.header == nil || f.header.targets == nil {
		return true
	}
	return slices.ContainsFunc(f.header.targets, func(target features) bool {
		for i := range target {
			if target[i]&^cpu[i] != 0 {
				return false
			}
		}
		return true
	})
}
