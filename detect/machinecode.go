package detect

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/cudapin/cudapin/detect/cuda"
)

// An instructionSet knows the few instructions that reveal the version of an NVIDIA library.
type instructionSet struct {
	// step is the distance between two places where an instruction may start.
	step int
	// length is the most bytes that call and constant read.
	length int
	// call returns how far a direct call jumps from its own address.
	call func(instruction []byte) (distance int64, ok bool)
	// constant returns the number that an instruction puts in place for the caller.
	constant func(instruction []byte) (n int, ok bool)
	// stubStatus is the instruction that makes a function return status 34.
	stubStatus []byte
}

var littleEndian = binary.LittleEndian

var instructionSets = map[elf.Machine]instructionSet{
	elf.EM_X86_64: {
		step:   1,
		length: 6,
		call: func(b []byte) (int64, bool) { // call rel32
			return 5 + int64(int32(littleEndian.Uint32(b[1:]))), b[0] == 0xe8
		},
		constant: func(b []byte) (int, bool) { // mov dword [rdi], N
			return int(littleEndian.Uint32(b[2:])), b[0] == 0xc7 && b[1] == 0x07
		},
		stubStatus: []byte{0xb8, statusStub, 0, 0, 0}, // mov eax, 34
	},
	elf.EM_AARCH64: {
		step:   4,
		length: 4,
		call: func(b []byte) (int64, bool) { // bl, with a signed count of words in the low 26 bits
			word := littleEndian.Uint32(b)
			return 4 * int64(int32(word<<6)>>6), word&0xfc000000 == 0x94000000
		},
		constant: func(b []byte) (int, bool) { // mov wN, #N
			word := littleEndian.Uint32(b)
			return int(word >> 5 & 0xffff), word&0xffe00000 == 0x52800000
		},
		stubStatus: littleEndian.AppendUint32(nil, 0x52800000|statusStub<<5), // mov w0, #34
	},
	elf.EM_PPC64: {
		step:   4,
		length: 4,
		call: func(b []byte) (int64, bool) { // bl, with a signed count of bytes in the low 26 bits
			word := littleEndian.Uint32(b)
			return int64(int32(word<<6)>>6) &^ 3, word&0xfc000003 == 0x48000001
		},
		constant: func(b []byte) (int, bool) { // li rN, N
			word := littleEndian.Uint32(b)
			return int(word & 0xffff), word&0xfc1f0000 == 0x38000000
		},
		stubStatus: littleEndian.AppendUint32(nil, 0x38600000|statusStub), // li r3, 34
	},
}

// runtimeVersion finds the number that cudaRuntimeGetVersion stores through its
// argument, near the start of the function or of one that it calls. That is a
// habit of NVIDIA's compiler and no promise, so there must be exactly one such
// number, and its major must be the SONAME's. Otherwise the result is zero.
func runtimeVersion(f *elf.File, soname string) cuda.Version {
	const reach = 96 // how far into a function the number has been seen, plus a margin
	set, known := instructionSets[f.Machine]
	if !known {
		return cuda.Version{}
	}

	address, body := function(f, RuntimeVersion)
	found := set.versionsIn(body[:min(len(body), reach)])
	for i := 0; i+set.length <= len(body); i += set.step {
		if distance, isCall := set.call(body[i:]); isCall {
			callee := address + uint64(i) + uint64(distance)
			found = append(found, set.versionsIn(code(f, callee, reach))...)
		}
	}

	found = unique(found)
	if len(found) != 1 {
		return cuda.Version{}
	}
	if n := sonameNumbers(soname); len(n) > 0 && n[0] != found[0].Major {
		return cuda.Version{}
	}
	return found[0]
}

// versionsIn returns the constants in some code that could be versions from CUDA 9 on.
func (set instructionSet) versionsIn(code []byte) []cuda.Version {
	var versions []cuda.Version
	for i := 0; i+set.length <= len(code); i += set.step {
		n, isConstant := set.constant(code[i:])
		if v := cuda.Decode(n); isConstant && v.Major >= 9 {
			versions = append(versions, v)
		}
	}
	return versions
}

// isStub reports whether a libcuda's cuDriverGetVersion does nothing but fail.
func isStub(f *elf.File) bool {
	set, known := instructionSets[f.Machine]
	_, body := function(f, DriverVersion)
	return known && bytes.Contains(body[:min(len(body), 16)], set.stubStatus)
}
