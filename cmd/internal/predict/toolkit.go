package predict

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Search is how the machine's toolkits look under one pinned version. The
// pin chooses among those of an NVHPC installation, and CUDA.jl takes it for a directory's name.
type Search struct {
	Pinned cuda.Version
	// Found is the toolkit at which cudapin's own search ends, or nil.
	Found *detect.Toolkit
	// HookSees is the version that the runtime's JLL would detect by itself, or zero.
	HookSees cuda.Version
	// System holds only if the consumer uses the system's toolkit.
	System System
}

// System is what the consumer's own search makes of the toolkits.
type System struct {
	// Toolkit is the one in effect, or nil. Wanted is one of the pinned version if there is such, else the same.
	Toolkit, Wanted *detect.Toolkit
	// Audit is nil if there is no toolkit, and no consumer was named.
	Audit *consumer.Audit
	// WantedServes reports whether, after "cudapin env", the consumer would take from Wanted as much as it gets now.
	WantedServes bool
	// Mixed says where each way of looking for a toolkit ends. It is nil if they agree on the version.
	Mixed []Sighting
	// EnvUnmixes reports whether "cudapin env" would make them agree.
	EnvUnmixes bool
	// OtherPtxas tells of a ptxas that does not go with the toolkit.
	OtherPtxas []consumer.Problem
	// Addons maps each package of the Manifest that will not find its library to the reason.
	Addons map[string]*consumer.Problem
	// SystemCuDNN is the version of the system's libcudnn that cuDNN.jl will load, or zero.
	SystemCuDNN release.Version
	// Denied is a path that the search was not permitted to read, or "".
	Denied string
	// Tree is where to join the toolkit into a tree of links, and TreeRoots lists what is joined there already.
	Tree      string
	TreeRoots []string
}

// Sighting is where one way of looking for a toolkit ends.
type Sighting struct {
	Via     string
	Toolkit *detect.Toolkit
}

// Installed returns the toolkit's version, or zero.
func (s *System) Installed() cuda.Version {
	if s.Toolkit == nil {
		return cuda.Version{}
	}
	return s.Toolkit.Version
}

// followSearches follows the search under the present pin, and under each that a fix may write for a toolkit here.
func (f *Facts) followSearches() {
	pin := f.Prefs.Runtime
	text := strings.Trim(pin.Version.Text, `"'`)
	if pin.Legacy != (prefs.Origin{}) {
		text = "local"
	}
	present := f.follow(pin.Version.Value, text)
	f.Searches = []Search{present}
	for _, version := range f.Machine.Versions {
		if version != present.Pinned && (pin.Local.Value || version == present.System.Installed()) {
			f.Searches = append(f.Searches, f.follow(version, version.String()))
		}
	}
	if len(f.Machine.Versions) > 1 && pin.Local.Value && !present.Pinned.IsZero() {
		f.Searches = slices.Insert(f.Searches, 0, f.follow(cuda.Version{}, ""))
	}
}

// follow follows the consumer's search, which may have good reason to end at another toolkit than cudapin's own.
func (f *Facts) follow(pinned cuda.Version, pinText string) Search {
	user := f.Consumer
	world := f.Machine.world.Pinned(pinned)
	world.Discovery, world.Program, world.PinText = f.Releases.Versions.Discovery, f.Options.Command, pinText
	found := world.Machine.Toolkit()
	search := Search{Pinned: pinned, Found: found, HookSees: consumer.HookVersion(world, f.Machine.Driver)}
	s := &search.System

	// A toolkit that was named is checked as if the environment pointed to it.
	isNamed := found != nil && len(f.Machine.Roots) > 0
	seen := world
	if isNamed {
		seen = user.After(world, found)
	}
	if found != nil || f.Options.For != nil {
		s.Audit = user.Audit(seen, found)
		s.Toolkit, s.Wanted = s.Audit.Toolkit, s.Audit.Toolkit
	}
	if s.Toolkit != nil && s.Toolkit.Version != pinned && slices.Contains(f.Machine.Versions, pinned) {
		s.Wanted = cmp.Or(world.FirstToolkit(pinned), s.Toolkit)
		// The consumer's own search may end at the pinned toolkit where cudapin's does not.
		if loaded := s.Audit.Runtime; loaded != nil && loaded.Libcudart == s.Wanted.Libcudart {
			s.Toolkit = s.Wanted
			s.Audit = user.Audit(seen, s.Toolkit)
		}
	}

	s.Addons = map[string]*consumer.Problem{}
	for _, entry := range f.Releases.Packages {
		if problem := consumer.AddonProblem(seen, s.Toolkit, entry, f.Releases.Packages); problem != nil {
			s.Addons[entry.Name] = problem
		}
	}
	if entry := f.Package("cuDNN"); entry != nil {
		s.SystemCuDNN = consumer.AddonVersion(seen, *entry)
	}
	if s.Toolkit == nil || len(s.Audit.Missing) > 0 {
		s.Denied = world.Machine.Denied()
	}
	if s.Toolkit == nil {
		return search
	}

	s.WantedServes = s.Wanted == s.Toolkit || servesAsWell(user.Audit(user.After(world, s.Wanted), s.Wanted), s.Audit)
	if all := sightings(world, s.Toolkit); !isNamed && !s.Audit.UsesWheels && !agree(all) {
		s.Mixed = all
		s.EnvUnmixes = agree(sightings(user.After(world, s.Wanted), s.Wanted))
	}
	mayRunPtxas := release.CUDAJLOf(f.Releases.Versions.CUDA).RunsLocalCompiler(f.WantsLocalCompiler, true)
	if (user == consumer.Julia && mayRunPtxas) || user == consumer.NVCC {
		s.OtherPtxas = user.CompilerConflict(seen, s.Toolkit)
	}
	s.Tree = filepath.Join(cmp.Or(f.Machine.Env["HOME"], f.Options.Dir), ".cudapin", "cuda")
	if !s.Toolkit.Version.IsZero() {
		s.Tree += "-" + s.Toolkit.Version.String()
	}
	s.TreeRoots = link.Recorded(s.Tree)
	return search
}

func servesAsWell(other, now *consumer.Audit) bool {
	return !other.Unreachable && len(other.Missing) <= len(now.Missing) && len(other.Unloadable) <= len(now.Unloadable)
}

// sightings returns the toolkits that the root variables, PATH and the loader point to.
func sightings(world consumer.World, inEffect *detect.Toolkit) []Sighting {
	machine, env := world.Machine, world.Options.Env
	var list []Sighting
	add := func(via string, toolkit *detect.Toolkit) {
		if toolkit != nil && !toolkit.Version.IsZero() {
			list = append(list, Sighting{Via: via, Toolkit: toolkit})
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

func agree(sightings []Sighting) bool {
	return !slices.ContainsFunc(sightings, func(s Sighting) bool { return s.Toolkit.Version != sightings[0].Toolkit.Version })
}
