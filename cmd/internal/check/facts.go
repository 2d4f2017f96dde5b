// Package check gathers the facts about a project and its machine once, and
// turns them into a report by rules that read nothing else.
package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// Options says what to check.
type Options struct {
	Prefs prefs.Options
	// Detect's Prefer is replaced by the pin.
	Detect detect.Options
	Host   string

	// For is the consumer that the user named, or nil.
	For *consumer.Consumer
	// Driver and GPUs, if given, describe the compute node and replace this machine's.
	Driver  *detect.Driver
	GPUs    []detect.Version
	Require *Range
	Strict  bool
	Ignore  []string
	// Nearby, if not nil, is the view that the user may think Julia has.
	Nearby *prefs.Options
}

// Facts is all that the rules may look at.
type Facts struct {
	Options
	Config  *prefs.Config
	Toolkit *detect.Toolkit
	// Here is this machine's driver, whatever was declared.
	Here *detect.Driver

	consumer *consumer.Consumer
	// pinned is the runtime's version, or zero.
	pinned detect.Version
	local  bool
	// wanted is a toolkit of the pinned version if there is one, else Toolkit.
	wanted *detect.Toolkit
	// hookSees is set only in local mode with no version.
	hookSees detect.Version

	// These are set only where the system's toolkit is used.
	audit *consumer.Audit
	leads []lead
	// leadsAgree reports that they would, after "cudapin env".
	leadsAgree bool

	// shadows and stubDirs are entries of LD_LIBRARY_PATH, as written.
	shadows, stubDirs []string
	inventory         *artifacts.Inventory
	inventoryErr      error
	nearby            *prefs.Config
}

// lead is where one way of looking for a toolkit ends.
type lead struct {
	via     string
	toolkit *detect.Toolkit
}

// Gather reads all that the rules need. It writes nothing and touches no network.
func Gather(opts Options) (*Facts, error) {
	config, err := prefs.Load(opts.Prefs)
	if err != nil {
		return nil, err
	}
	f := &Facts{Options: opts, Config: config, consumer: consumer.Julia, inventory: &artifacts.Inventory{},
		pinned: detect.Version(config.Runtime.Version.Value), local: config.Runtime.Local.Value}
	if opts.For != nil {
		f.consumer = opts.For
	}
	opts.Detect.Prefer = f.pinned
	// Julia's hook detects CUDA 11 only where the driver works, which the GPUs here tell.
	asksHook := f.local && f.pinned.IsZero()
	opts.Detect.NoGPUs = !asksHook && (opts.GPUs != nil || slices.Contains(opts.Ignore, "gpu-unsupported"))
	w := consumer.NewWorld(opts.Detect)
	f.Toolkit, f.Here = w.Machine.Toolkit(), w.Machine.Driver()
	if asksHook {
		f.hookSees = consumer.HookVersion(w, f.Here)
	}
	if f.usesSystem() {
		f.gatherToolkit(w)
	}
	f.gatherLoaderPath(w)
	if f.consumer == consumer.Julia && (f.local || !f.pinned.IsZero()) {
		if inventory, err := artifacts.Survey(config, artifacts.Options{Env: opts.Prefs.Env}); err != nil {
			f.inventoryErr = err
		} else {
			f.inventory = inventory
		}
	}
	if opts.Nearby != nil {
		f.nearby, _ = prefs.Load(*opts.Nearby)
	}
	return f, nil
}

// usesSystem reports whether the consumer takes its toolkit from this machine
// and not from Julia's artifacts. Naming CUDA.jl with no pin asks whether it could.
func (f *Facts) usesSystem() bool {
	return f.local || f.consumer != consumer.Julia || f.For != nil && f.pinned.IsZero()
}

func (f *Facts) gatherToolkit(w consumer.World) {
	if f.wanted = f.Toolkit; f.Toolkit != nil && !f.pinned.IsZero() && f.Toolkit.Version != f.pinned {
		all := w.Machine.Toolkits()
		if i := slices.IndexFunc(all, func(t *detect.Toolkit) bool { return t.Version == f.pinned }); i >= 0 {
			f.wanted = all[i]
		}
	}
	switch {
	case f.Toolkit == nil && f.For == nil:
		return
	case f.Toolkit != nil && len(f.Detect.Roots) > 0:
		w = w.With(f.consumer.Settings(w, f.Toolkit, true))
	case f.Toolkit != nil:
		if f.leads = leads(w, f.Toolkit); !agree(f.leads) {
			f.leadsAgree = agree(leads(w.With(f.consumer.Settings(w, f.wanted, true)), f.wanted))
		}
	}
	f.audit = f.consumer.Audit(w, f.Toolkit)
}

func leads(w consumer.World, inEffect *detect.Toolkit) []lead {
	m := w.Machine
	var list []lead
	add := func(via string, t *detect.Toolkit) {
		if t != nil && !t.Version.IsZero() {
			list = append(list, lead{via, t})
		}
	}
	for _, name := range []string{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"} {
		add(name, m.At(w.Options.Env[name]))
	}
	if len(list) == 0 && w.Options.Env[inEffect.FoundVia] != "" && !strings.HasSuffix(inEffect.FoundVia, "PATH") {
		add(inEffect.FoundVia, inEffect)
	}
	if program := m.Program("ptxas"); program != "" {
		add("PATH", m.At(program))
	} else {
		add("PATH", m.At(m.Program("nvcc")))
	}
	add("the loader", m.At(m.Loadable("cudart")))
	return list
}

func agree(leads []lead) bool {
	return !slices.ContainsFunc(leads, func(l lead) bool { return l.toolkit.Version != leads[0].toolkit.Version })
}

func (f *Facts) gatherLoaderPath(w consumer.World) {
	for _, entry := range filepath.SplitList(f.env("LD_LIBRARY_PATH")) {
		dir := w.Abs(entry)
		if f.Here != nil && f.Here.Stub {
			for _, path := range w.Machine.Glob(dir, "libcuda.so*") {
				if real, _ := filepath.EvalSymlinks(path); real == f.Here.Path {
					f.stubDirs = append(f.stubDirs, entry)
				}
			}
		}
		inDepot := slices.ContainsFunc(f.Config.Depots, func(depot string) bool { return strings.HasPrefix(dir, filepath.Join(depot, "artifacts")) })
		if f.usesSystem() || inDepot || filepath.Base(dir) == "stubs" {
			continue
		}
		if slices.ContainsFunc(consumer.Libraries(), func(name string) bool { return w.Machine.Find(name, dir) != "" }) {
			f.shadows = append(f.shadows, entry)
		}
	}
}

func (f *Facts) env(name string) string { return f.Prefs.Env[name] }

// installed returns the toolkit's version, or zero.
func (f *Facts) installed() detect.Version {
	if f.Toolkit == nil {
		return detect.Version{}
	}
	return f.Toolkit.Version
}

// node returns the driver and GPUs that are judged: the declared ones, else this machine's. It may be nil.
func (f *Facts) node() *detect.Driver {
	var d detect.Driver
	switch {
	case f.Driver != nil:
		d = *f.Driver
	case f.Here != nil:
		d = *f.Here
	case f.GPUs == nil:
		return nil
	}
	if f.GPUs != nil {
		d.GPUs = f.GPUs
	}
	return &d
}
