package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
)

func only(versions map[string]Version) func(string) Version {
	return func(name string) Version { return versions[name] }
}

func TestWhichLibcudaAV100Gets(t *testing.T) {
	// The answers are for the system drivers 525, 535 and 580, and then for 580 with compat = true.
	for jll, want := range map[string]string{
		"13.0.2": "----", "13.1.0": "--xx", "13.2.1+1": "--xx", "13.2.1+2": "-xxx", "13.3.0": "-xxx", "13.3.0+1": "---x", "": "----",
	} {
		got := ""
		for i, driver := range []cuda.Version{cuda.V(12, 0), cuda.V(12, 2), cuda.V(13, 0), cuda.V(13, 0)} {
			setup := Setup{Release: only(map[string]Version{driverJLL: Parse(jll)}), Driver: driver, GPU: cuda.V(7, 0), TriesBundled: true, ForcesBundled: i == 3}
			got += string("-x"[len(Faults(setup))])

			turing, turnedOff := setup, setup
			turing.GPU, turnedOff.TriesBundled = cuda.V(7, 5), false
			if len(Faults(turing))+len(Faults(turnedOff)) > 0 {
				t.Errorf("%s has a fault on a T4, or with compat off", jll)
			}
		}
		if got != want {
			t.Errorf("CUDA_Driver_jll %q: got %s, want %s", jll, got, want)
		}
	}
}

func TestJuliaFloors(t *testing.T) {
	versions := map[string]Version{llvmExtra: Parse("0.0.31"), gpuCompiler: Parse("0.26.7")}
	for julia, want := range map[string]int{"": 0, "1.10.4": 0, "1.11.9": 0, "1.12": 2, "1.14.0": 2} {
		if got := Faults(Setup{Release: only(versions), Julia: Parse(julia)}); len(got) != want {
			t.Errorf("Julia %q: got %v, want %d faults", julia, got, want)
		}
	}
}

func TestBundledDriverStartsOnlyOnListedBranches(t *testing.T) {
	for jll, want := range map[string]string{
		"0.8.1":  "470 525 535 550 ",
		"0.9.1":  "470 535 550 555 ",
		"0.12.1": "470 535 550 560 570 ",
		"0.13.1": "535 550 560 570 575 ",
		"13.0.2": "535 550 570 575 580 ",
		"13.2.1": "535 570 580 590 ",
	} {
		got := ""
		for _, branch := range []int{470, 510, 525, 535, 545, 550, 555, 560, 570, 575, 580, 590} {
			if DriverOf(Parse(jll), X86).StartsOn(cuda.OfBranch(branch)) {
				got += fmt.Sprint(branch, " ")
			}
		}
		if got != want {
			t.Errorf("CUDA_Driver_jll %s starts on %s, want %s", jll, got, want)
		}
	}
}

func TestEveryFaultHasAPublicSource(t *testing.T) {
	for _, row := range faults {
		if !strings.HasPrefix(row.Source, "https://") || row.Package == "" || row.Problem == "" {
			t.Errorf("%+v is incomplete", row.Fault)
		}
	}
}

func TestPtxasAgainstRuntime(t *testing.T) {
	for _, c := range []struct {
		cudaJL, compiler string
		runtime          cuda.Version
		pinnedMajor      int
		isTooOld         bool
	}{
		{cudaJL: "5.11.3", compiler: "0.4.1+1", runtime: cuda.V(13, 2), pinnedMajor: 13, isTooOld: true},
		{cudaJL: "5.11.3", compiler: "0.4.2", runtime: cuda.V(13, 4), pinnedMajor: 13},
		{cudaJL: "6.1.1", compiler: "0.4.4", runtime: cuda.V(13, 0), pinnedMajor: 12, isTooOld: true},
		{cudaJL: "6.2.0", compiler: "0.4.4", runtime: cuda.V(13, 0), pinnedMajor: 12},
		{cudaJL: "5.10.1", compiler: "0.3.0", runtime: cuda.V(13, 1), pinnedMajor: 13},
		{cudaJL: "5.9.2", compiler: "0.3.0", runtime: cuda.V(12, 0), pinnedMajor: 11, isTooOld: true},
	} {
		has, needs := CompilerOf(Parse(c.compiler)).Ptxas(c.pinnedMajor), CUDAJLOf(Parse(c.cudaJL)).PtxasNeeded(c.runtime)
		if has.Before(needs) != c.isTooOld {
			t.Errorf("%+v: ptxas is %s, and %s is needed", c, has, needs)
		}
	}
}

func TestReactantChoosesByTheDriver(t *testing.T) {
	for jll, want := range map[string]string{"0.0.251": "0.0 0.0 12.6 12.8 13.0 ", "0.0.265": "0.0 12.9 12.9 12.9 13.0 ", "0.0.371": "0.0 12.9 12.9 12.9 13.1 "} {
		got := ""
		for _, driver := range []cuda.Version{cuda.V(11, 8), cuda.V(12, 2), cuda.V(12, 7), cuda.V(12, 9), cuda.V(13, 0)} {
			got += fmt.Sprint(ReactantOf(Parse(jll)).BuildFor(driver), " ")
		}
		if got != want {
			t.Errorf("Reactant_jll %s takes %s, want %s", jll, got, want)
		}
	}
}
