package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// toolkitFacts is what the consumer's search and the loader make of the system's toolkit.
type toolkitFacts struct {
	// wanted is a toolkit of the pinned version if there is one, else the one in effect.
	wanted *detect.Toolkit

	// These are set only where the system's toolkit is used.
	audit *consumer.Audit
	// searchWorld is the world in which the consumer's search is followed.
	searchWorld consumer.World
	leads       []lead
	// envFixesConflict is true if "cudapin env" would make every lead end at the same version.
	envFixesConflict bool

	// shadows and stubDirs are entries of LD_LIBRARY_PATH, as written.
	shadows, stubDirs []string
}

// lead is where one way of looking for a toolkit ends.
type lead struct {
	via     string
	toolkit *detect.Toolkit
}

// gatherToolkit follows the consumer's search. It replaces f.toolkit where the
// consumer has good reason to use another than the first that cudapin finds.
func (f *facts) gatherToolkit() {
	f.gatherLoaderPath()
	if !f.usesSystem() {
		return
	}
	f.world.PinText = pinText(f.config.Runtime)
	f.searchWorld = f.world
	if f.toolkit == nil && f.policy.For == nil {
		return
	}

	// A toolkit that was named is judged as if the environment led to it.
	named := f.toolkit != nil && len(f.node.namedRoots()) > 0
	if named {
		f.searchWorld = f.consumer.After(f.world, f.toolkit)
	}
	f.audit = f.consumer.Audit(f.searchWorld, f.toolkit)
	f.toolkit = f.audit.Toolkit
	f.wanted = cmp.Or(f.otherToolkitOfPin(), f.toolkit)

	// The consumer's own search may end at the pinned toolkit where cudapin's does not.
	if loaded := f.audit.Runtime; f.wanted != f.toolkit && loaded != nil && loaded.Libcudart == f.wanted.Libcudart {
		f.toolkit = f.wanted
		f.audit = f.consumer.Audit(f.searchWorld, f.toolkit)
	}

	if f.toolkit == nil || named || f.audit.UsesWheels {
		return
	}
	f.leads = leads(f.world, f.toolkit)
	if !agree(f.leads) {
		f.envFixesConflict = agree(leads(f.consumer.After(f.world, f.wanted), f.wanted))
	}
}

// pinText returns the value of the key "version" as it is written.
func pinText(pin prefs.Pin) string {
	if pin.Legacy != nowhere {
		return "local"
	}
	return strings.Trim(pin.Version.Text, `"'`)
}

// otherToolkitOfPin returns a toolkit of the pinned version, if the one in effect is of another.
func (f *facts) otherToolkitOfPin() *detect.Toolkit {
	if f.toolkit == nil || f.pinned.IsZero() || f.toolkit.Version == f.pinned {
		return nil
	}
	return f.world.FirstToolkit(f.pinned)
}

// leads returns the toolkits to which the root variables, PATH and the loader lead.
func leads(world consumer.World, inEffect *detect.Toolkit) []lead {
	machine, env := world.Machine, world.Options.Env
	var list []lead
	add := func(via string, toolkit *detect.Toolkit) {
		if toolkit != nil && !toolkit.Version.IsZero() {
			list = append(list, lead{via: via, toolkit: toolkit})
		}
	}

	for _, name := range []string{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"} {
		add(name, machine.At(env[name]))
	}
	// Another variable that names a root, such as NVHPC_ROOT, counts only in their absence.
	foundViaRoot := env[inEffect.FoundVia] != "" && !strings.HasSuffix(inEffect.FoundVia, "PATH")
	if len(list) == 0 && foundViaRoot {
		add(inEffect.FoundVia, inEffect)
	}

	program := machine.Program("ptxas")
	if program == "" {
		program = machine.Program("nvcc")
	}
	add("PATH", machine.At(program))
	add("the loader", machine.At(machine.Loadable("cudart")))
	return list
}

func agree(leads []lead) bool {
	return !slices.ContainsFunc(leads, func(l lead) bool { return l.toolkit.Version != leads[0].toolkit.Version })
}

func (f *facts) gatherLoaderPath() {
	for _, entry := range filepath.SplitList(f.node.env("LD_LIBRARY_PATH")) {
		dir := f.world.Abs(entry)
		if f.holdsDriverStub(dir) {
			f.stubDirs = append(f.stubDirs, entry)
		}
		if !f.usesSystem() && f.hidesArtifacts(dir) {
			f.shadows = append(f.shadows, entry)
		}
	}
}

func (f *facts) holdsDriverStub(dir string) bool {
	if f.ownDriver == nil || !f.ownDriver.Stub {
		return false
	}
	return slices.ContainsFunc(f.world.Machine.Glob(dir, "libcuda.so*"), func(path string) bool {
		resolved, _ := filepath.EvalSymlinks(path)
		return resolved == f.ownDriver.Path
	})
}

// hidesArtifacts reports whether the loader would take a library from dir in place of an artifact's.
func (f *facts) hidesArtifacts(dir string) bool {
	isArtifact := slices.ContainsFunc(f.config.Depots, func(depot string) bool {
		return strings.HasPrefix(dir, filepath.Join(depot, "artifacts"))
	})
	if isArtifact || filepath.Base(dir) == "stubs" {
		return false
	}
	return slices.ContainsFunc(consumer.Libraries(), func(name string) bool { return f.world.Machine.Find(name, dir) != "" })
}
