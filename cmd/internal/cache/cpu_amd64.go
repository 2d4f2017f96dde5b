package cache

// cpuid is in assembly, since x/sys/cpu tells only some of the registers' bits.
func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)

func hostFeatures() (host features) {
	highest, _, _, _ := cpuid(0, 0)
	highestExtended, _, _, _ := cpuid(0x80000000, 0)
	_, _, host[0], host[1] = cpuid(1, 0)
	_, _, host[5], host[6] = cpuid(0x80000001, 0)
	if highest >= 7 {
		_, host[2], host[3], host[4] = cpuid(7, 0)
	}
	if highest >= 0xd {
		host[7], _, _, _ = cpuid(0xd, 1)
	}
	if highestExtended >= 0x80000008 {
		_, host[8], _, _ = cpuid(0x80000008, 0)
	}
	return host
}
