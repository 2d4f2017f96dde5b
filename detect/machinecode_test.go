package detect

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func words(list ...uint32) []byte {
	var code []byte
	for _, word := range list {
		code = littleEndian.AppendUint32(code, word)
	}
	return code
}

func TestMachineCode(t *testing.T) {
	const (
		armReturn, armMove, armCall       = 0xd65f03c0, 0x52800000, 0x94000000
		powerReturn, powerMove, powerCall = 0x4e800020, 0x38000000, 0x48000001
	)
	// The fixture lays functions out by name, so one called "a" lies before the caller and "z" after it.
	arm := func(n uint32) []byte { return words(armMove|n<<5|1, armReturn) }
	power := func(n uint32) []byte { return words(powerMove|9<<21|n, powerReturn) }
	padded := func(call uint32) []byte { return append(words(call), make([]byte, 124)...) }
	for _, c := range []struct {
		name          string
		machine       elf.Machine
		before, after []byte
		caller        []byte
		want          string
	}{
		{name: "Arm, calling back", machine: elf.EM_AARCH64, before: arm(11080), caller: words(armCall|0x3fffffe, armReturn), want: "11.8"},
		{name: "Arm, calling on", machine: elf.EM_AARCH64, after: arm(11040), caller: padded(armCall | 32), want: "11.4"},
		{name: "Arm, another major", machine: elf.EM_AARCH64, caller: arm(12040), want: "0.0"},
		{name: "Arm, two numbers", machine: elf.EM_AARCH64, caller: append(arm(11040), arm(11080)...), want: "0.0"},
		{name: "POWER, calling back", machine: elf.EM_PPC64, before: power(11080), caller: words(powerCall|0x3fffff8, powerReturn), want: "11.8"},
		{name: "POWER, calling on", machine: elf.EM_PPC64, after: power(11040), caller: padded(powerCall | 128), want: "11.4"},
		{name: "POWER's code in an Arm file", machine: elf.EM_AARCH64, caller: power(11080), want: "0.0"},
		{name: "an unknown processor", machine: elf.EM_RISCV, caller: arm(11080), want: "0.0"},
	} {
		functions := map[string][]byte{"cudaRuntimeGetVersion": c.caller}
		if c.before != nil {
			functions["a"] = c.before
		}
		if c.after != nil {
			functions["z"] = c.after
		}
		file := fixture.Library{Soname: "libcudart.so.11.0", Machine: c.machine, Functions: functions}.Bytes()
		var o object
		o.readELF(bytes.NewReader(file), int64(len(file)), "libcudart.so")
		if o.version.String() != c.want {
			t.Errorf("%s: read %s, want %s", c.name, o.version, c.want)
		}
	}
}
