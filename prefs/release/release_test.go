package release

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{
		"5.4.3":     {Major: 5, Minor: 4, Patch: 3},
		"0.9.2+4":   {Minor: 9, Patch: 2, Build: 4},
		"6.0.0-DEV": {Major: 6},
		"13":        {Major: 13},
		"":          {},
		"local":     {},
		"1.2.3.4":   {},
	} {
		if got := Parse(text); got != want {
			t.Errorf("Parse(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestBuildIsAFourthNumber(t *testing.T) {
	if !Parse("0.9.2+10").since("0.9.2+4") || Parse("0.9.2+3").since("0.9.2+4") {
		t.Error("builds are not compared as numbers")
	}
}

func TestRowsAreInOrder(t *testing.T) {
	byRelease := func(a, b string) int { return Parse(a).Compare(Parse(b)) }
	if !slices.IsSortedFunc(cudaJLs, func(a, b row) int { return byRelease(a.from, b.from) }) {
		t.Error("cudaJLs is out of order")
	}
	if !slices.IsSortedFunc(runtimes, func(a, b runtimeRow) int { return byRelease(a.from, b.from) }) {
		t.Error("runtimes is out of order")
	}
	for _, row := range runtimes {
		if !ToolkitExists(row.oldest) || !ToolkitExists(row.newest) {
			t.Errorf("the runtime %s has a toolkit that is not in the list of toolkits", row.from)
		}
	}
}

// A finding names the releases that would do by their rows, so nothing may change within one.
func TestReleasesOfARowAgree(t *testing.T) {
	describe := func(v Version) string {
		cudaJL := CUDAJLOf(v)
		text := fmt.Sprint(cudaJL.OldestDriver, cudaJL.NewestDriverMajor, cudaJL.OldestToolkit, cudaJL.OldestGPU, cudaJL.RefusesPair(cuda.V(7, 5), cuda.V(13, 0)))
		for major := range 14 {
			text += fmt.Sprint(cudaJL.KnowsGPU(cuda.Version{Major: major}))
		}
		return text
	}
	for number := 40000; number < 70000; number++ {
		v := Version{Major: number / 10000, Minor: number / 100 % 100, Patch: number % 100}
		if v.Minor > 12 || v.Patch > 8 {
			continue
		}
		var first Version
		for _, row := range CUDAJLs() {
			if v.Compare(row.Version) >= 0 {
				first = row.Version
			}
		}
		if describe(v) != describe(first) {
			t.Fatalf("%s differs from %s, which starts its row", v, first)
		}
	}
}

func TestNewestPinOfEachCUDAJL(t *testing.T) {
	for cudaJL, want := range map[string]string{
		"4.0.1": "11.8", "4.1.0": "12.1", "4.4.2": "12.1", "5.0.0": "12.2", "5.1.2": "12.3", "5.2.0": "12.3",
		"5.3.5": "12.4", "5.4.3": "12.5", "5.6.1": "12.6", "5.7.3": "12.8", "5.8.2": "12.9", "5.8.3": "13.0",
		"5.9.7": "13.0", "5.10.1": "13.1", "5.11.3": "13.2", "6.1.0": "13.2", "6.2.2": "13.3", "6.3.0": "13.4",
		"6.4.2": "13.4", "6.5.1": "13.4",
	} {
		offered := RuntimeOf(Packages{CUDA: Parse(cudaJL)}.Inferred().Runtime).Toolkits(X86)
		if got := offered[len(offered)-1].String(); got != want {
			t.Errorf("CUDA.jl %s has up to %s, want %s", cudaJL, got, want)
		}
	}
}

func TestToolkitsOfEachPlatform(t *testing.T) {
	for _, c := range []struct {
		runtime, triplet, want string
	}{
		{runtime: "0.2.4", triplet: "aarch64-linux-gnu", want: "[10.2 11.4 11.5 11.6 11.7 11.8]"},
		{runtime: "0.2.4", triplet: "powerpc64le-linux-gnu", want: "[11.0 11.1 11.2 11.3 11.4 11.5 11.6 11.7 11.8]"},
		{runtime: "0.9.2", triplet: "x86_64-w64-mingw32", want: "[11.4 11.5 11.6 11.7 11.8 12.0 12.1 12.2]"},
		{runtime: "0.14.1", triplet: "aarch64-linux-gnu-cuda_platform+sbsa", want: "[11.4 11.5 11.6 11.7 11.8 12.0 12.1 12.2 12.3 12.4 12.5]"},
		{runtime: "0.14.1", triplet: "aarch64-linux-gnu-cuda_platform+jetson", want: "[10.2 11.8 12.0 12.1 12.2 12.4 12.5]"},
		{runtime: "0.14.1", triplet: "powerpc64le-linux-gnu", want: "[]"},
	} {
		if got := fmt.Sprint(RuntimeOf(Parse(c.runtime)).Toolkits(PlatformOf(c.triplet))); got != c.want {
			t.Errorf("%s on %s has %s, want %s", c.runtime, c.triplet, got, c.want)
		}
	}
}

func TestInferred(t *testing.T) {
	listed := Packages{CUDA: Parse("5.4.3"), Runtime: Parse("0.14.0+1")}
	want := Packages{CUDA: listed.CUDA, Runtime: listed.Runtime, Driver: Parse("0.9.2"), Discovery: Parse("0.3.5")}
	if got := listed.Inferred(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, cudaJL := range []string{"", "3.12.0", "60.0.0"} {
		alone := Packages{CUDA: Parse(cudaJL)}
		if got := alone.Inferred(); got != alone {
			t.Errorf("nothing can be inferred from CUDA.jl %q, but got %v", cudaJL, got)
		}
	}
}

func TestShippedLibcuda(t *testing.T) {
	for driver, want := range map[string]cuda.Version{"": {}, "0.2.0": cuda.V(11, 8), "0.9.1+1": cuda.V(12, 5), "0.9.2": cuda.V(12, 6), "13.3.0+1": cuda.V(13, 3)} {
		if got := DriverOf(Parse(driver), X86).Libcuda; got != want {
			t.Errorf("CUDA_Driver_jll %q ships %s, want %s", driver, got, want)
		}
	}
}

func TestMayBeNew(t *testing.T) {
	for version, want := range map[cuda.Version]bool{cuda.V(12, 7): false, cuda.V(12, 40): false, cuda.V(1, 24): false, cuda.V(99, 1): false, cuda.V(13, 9): true, cuda.V(14, 0): true} {
		if ToolkitExists(version) || ToolkitMayBeNew(version) != want {
			t.Errorf("%s: exists %v, may be new %v", version, ToolkitExists(version), ToolkitMayBeNew(version))
		}
	}
}
