package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about drivers and GPUs.

func cuda(major, minor int) detect.Version { return detect.Version{Major: major, Minor: minor} }

// releases are those that CUDA_Runtime_jll 0.22 offers, for use when the project's own JLL is not at hand.
var releases = []detect.Version{cuda(10, 2), cuda(11, 4), cuda(11, 5), cuda(11, 6), cuda(11, 7), cuda(11, 8),
	cuda(12, 0), cuda(12, 1), cuda(12, 2), cuda(12, 3), cuda(12, 4), cuda(12, 5), cuda(12, 6), cuda(12, 8), cuda(12, 9),
	cuda(13, 0), cuda(13, 1), cuda(13, 2)}

// capabilities says which releases support which GPUs, after Yggdrasil's
// CUDA_Runtime hook. A zero bound is open. GPUs not listed are not judged.
var capabilities = []struct {
	gpus        []int
	first, last detect.Version
}{
	{gpus: []int{30, 32}, last: cuda(10, 2)},
	{gpus: []int{35, 37}, last: cuda(11, 8)},
	{gpus: []int{50, 52, 53, 60, 61, 62, 70, 72}, last: cuda(12, 9)},
	{gpus: []int{75}, first: cuda(10, 0)},
	{gpus: []int{80}, first: cuda(11, 0)},
	{gpus: []int{86}, first: cuda(11, 1)},
	{gpus: []int{87}, first: cuda(11, 4)},
	{gpus: []int{89, 90}, first: cuda(11, 8)},
	{gpus: []int{100, 120}, first: cuda(12, 8)},
	{gpus: []int{101}, first: cuda(12, 8), last: cuda(12, 9)},
	{gpus: []int{103, 121}, first: cuda(12, 9)},
	{gpus: []int{88, 110}, first: cuda(13, 0)},
}

// ParseGPU reads a compute capability: sm_80, sm_90a, compute_80, 80 or 8.0.
func ParseGPU(text string) (detect.Version, error) {
	digits := strings.ToLower(text)
	for _, prefix := range []string{"sm", "compute", "cc", "_"} {
		digits = strings.TrimPrefix(digits, prefix)
	}
	digits = strings.TrimRight(digits, "af")
	if major, minor, dotted := strings.Cut(digits, "."); dotted && len(minor) == 1 {
		digits = major + minor
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 30 || n > 299 {
		return detect.Version{}, fmt.Errorf("%q is not a compute capability, such as sm_80", text)
	}
	return cuda(n/10, n%10), nil
}

// gpuObjects returns what a GPU needs if v is not that, and otherwise "".
func gpuObjects(gpu, v detect.Version) string {
	for _, c := range capabilities {
		switch {
		case !slices.Contains(c.gpus, 10*gpu.Major+gpu.Minor):
		case v.Compare(c.first) < 0:
			return "is supported from CUDA " + c.first.String()
		case !c.last.IsZero() && v.Compare(c.last) > 0:
			return "is supported up to CUDA " + c.last.String()
		}
	}
	return ""
}

// driverObjects returns the driver that v needs if d is older, and otherwise "".
// By NVIDIA's compatibility guide, from 11 on a whole major runs on its first driver.
func driverObjects(d *detect.Driver, v detect.Version) string {
	floor := cmp.Or(map[int]string{11: "driver 450.80.02", 12: "driver 525", 13: "driver 580"}[v.Major], "a driver for CUDA "+v.String())
	var branch, build int
	_, _ = fmt.Sscanf(d.Version, "%d.%d", &branch, &build)
	switch {
	case d.CUDA.IsZero() || v.Compare(d.CUDA) <= 0:
		return ""
	case v.Major < 11 || v.Major > d.CUDA.Major || branch == 450 && build > 0 && build < 80:
		return floor
	}
	return ""
}

// newest returns the newest release on offer that the node can run and that also holds, or zero.
func (f *facts) newest(holds func(detect.Version) bool) detect.Version {
	offered, node := releases, cmp.Or(f.driver, &detect.Driver{})
	if len(f.inventory.Offered) > 0 {
		offered = versions(f.inventory.Offered)
	}
	for _, v := range slices.Backward(offered) {
		if holds(v) && (f.policy.Require == nil || f.policy.Require.Holds(v)) && driverObjects(node, v) == "" &&
			!slices.ContainsFunc(node.GPUs, func(gpu detect.Version) bool { return gpuObjects(gpu, v) != "" }) {
			return v
		}
	}
	return detect.Version{}
}

func versions(list []prefs.Version) []detect.Version {
	converted := make([]detect.Version, len(list))
	for i, v := range list {
		converted[i] = detect.Version(v)
	}
	return converted
}

// running returns the version that will run, with the place that chooses it. It may be zero.
func (f *facts) running() (detect.Version, prefs.Origin) {
	if f.usesSystem() && !f.installed().IsZero() && f.installed() != f.pinned {
		return f.installed(), nowhere
	}
	return f.pinned, f.config.Runtime.Version.Origin
}

// unfit words a finding about the version that will run, with the newest that would work.
func (f *facts) unfit(problem string) []Finding {
	v, at := f.running()
	subject := fmt.Sprintf("the pinned CUDA %s (%s)", v, f.fileLine(at))
	if at == nowhere {
		subject = fmt.Sprintf("the installed CUDA %s (%s)", v, f.toolkit.Root)
	}
	best := f.newest(func(detect.Version) bool { return true })
	if best.IsZero() {
		return one(at, Fix{}, "%s %s; no version suits this node", subject, problem)
	}
	fix := f.setVersion(best)
	switch {
	case f.consumer != consumer.Julia:
		fix = Fix{}
	case f.localMode && f.toolkit != nil && f.installed() != best:
		if fix.Pin != nil {
			fix.Pin.Local = new(false)
		}
	}
	return one(at, fix, "%s %s; the newest version that would work is %s", subject, problem, best)
}

func driverTooOld(f *facts) []Finding {
	v, _ := f.running()
	d := f.driver
	if d == nil || v.IsZero() || driverObjects(d, v) == "" {
		return numbaDriverTooOld(f)
	}
	have := "the driver is for CUDA " + d.CUDA.String()
	if d.Version != "" {
		have = fmt.Sprintf("the driver is %s, for CUDA %s", d.Version, d.CUDA)
	}
	return f.unfit(fmt.Sprintf("needs %s or later, but %s", driverObjects(d, v), have))
}

func gpuUnsupported(f *facts) []Finding {
	v, _ := f.running()
	if f.driver == nil || v.IsZero() {
		return nil
	}
	var problems []string
	for _, gpu := range f.driver.GPUs {
		objection := gpuObjects(gpu, v)
		if problem := fmt.Sprintf("sm_%d%d, which %s", gpu.Major, gpu.Minor, objection); objection != "" && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return f.unfit("cannot run on " + strings.Join(problems, ", nor on "))
}
