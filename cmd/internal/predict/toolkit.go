package predict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// System is what the consumer's search makes of the toolkits that are installed on the machine.
type System struct {
	// UsesSystem reports whether the consumer takes its toolkit from the machine, and not from Julia's artifacts.
	UsesSystem bool
	// Toolkit is the one in effect, or nil.
	Toolkit *detect.Toolkit

	// The rest is set only where the system's toolkit is used.

	// Wanted is a toolkit of the pinned version if there is one, else the one in effect.
	Wanted *detect.Toolkit
	Audit  *consumer.Audit
	// Mixed says where each way of looking for a toolkit ends. It is nil if they agree on the version.
	Mixed []Sighting
	// EnvUnmixes reports whether "cudapin env" would make them agree.
	EnvUnmixes bool

	// world is the machine as it is, and searchWorld the one in which the consumer's search is followed.
	world, searchWorld consumer.World
}

// Sighting is where one way of looking for a toolkit ends.
type Sighting struct {
	Via     string
	Toolkit *detect.Toolkit
}

// searchSystem follows the consumer's search, which may have good reason to end at another toolkit than cudapin's own.
func searchSystem(q Question, n *node.Node, world consumer.World, config *prefs.Config, pin Pin) System {
	user := cmp.Or(q.For, consumer.Julia)
	// Naming CUDA.jl with no pin asks whether it could use the system's toolkit.
	usesSystem := pin.Local || user != consumer.Julia || (q.For != nil && pin.Written.IsZero())
	if usesSystem {
		world.PinText = pinText(config.Runtime)
	}
	s := System{UsesSystem: usesSystem, world: world, searchWorld: world}
	if n.IsOfOtherPlatform() {
		return s
	}
	s.Toolkit = world.Machine.Toolkit()
	if !usesSystem || (s.Toolkit == nil && q.For == nil) {
		return s
	}

	// A toolkit that was named is checked as if the environment pointed to it.
	isNamed := s.Toolkit != nil && len(n.NamedRoots()) > 0
	if isNamed {
		s.searchWorld = user.After(world, s.Toolkit)
	}
	s.Audit = user.Audit(s.searchWorld, s.Toolkit)
	s.Toolkit, s.Wanted = s.Audit.Toolkit, s.Audit.Toolkit
	if s.Toolkit != nil && !pin.Written.IsZero() && s.Toolkit.Version != pin.Written {
		s.Wanted = cmp.Or(world.FirstToolkit(pin.Written), s.Toolkit)
	}

	// The consumer's own search may end at the pinned toolkit where cudapin's does not.
	if loaded := s.Audit.Runtime; s.Wanted != s.Toolkit && loaded != nil && loaded.Libcudart == s.Wanted.Libcudart {
		s.Toolkit = s.Wanted
		s.Audit = user.Audit(s.searchWorld, s.Toolkit)
	}

	if s.Toolkit == nil || isNamed || s.Audit.UsesWheels {
		return s
	}
	if all := sightings(world, s.Toolkit); !agree(all) {
		s.Mixed = all
		s.EnvUnmixes = agree(sightings(user.After(world, s.Wanted), s.Wanted))
	}
	return s
}

// pinText returns the value of the key "version" as it is written.
func pinText(pin prefs.Pin) string {
	if pin.Legacy != (prefs.Origin{}) {
		return "local"
	}
	return strings.Trim(pin.Version.Text, `"'`)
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

// Installed returns the toolkit's version, or zero.
func (s System) Installed() cuda.Version {
	if s.Toolkit == nil {
		return cuda.Version{}
	}
	return s.Toolkit.Version
}

// IsInstalled reports whether any toolkit on the machine has a version.
func (s System) IsInstalled(version cuda.Version) bool {
	return s.Installed() == version || s.world.FirstToolkit(version) != nil
}

// DeniedToolkit returns a path that the search was not permitted to read, or "".
func (s System) DeniedToolkit() string { return s.world.Machine.Denied() }

// AddonProblem says why a package of the Manifest will not find its library in local mode. It returns nil if it will.
func (p *Prediction) AddonProblem(addon prefs.Package) *consumer.Problem {
	return consumer.AddonProblem(p.searchWorld, p.Toolkit, addon, p.Releases.Packages)
}

// CompilerConflicts tells of a ptxas that does not go with the toolkit, if the consumer runs the system's.
func (p *Prediction) CompilerConflicts() []consumer.Problem {
	runsPtxas := p.Consumer == consumer.NVCC || (p.IsForJulia() && p.RunsLocalCompiler())
	if p.Audit == nil || p.Toolkit == nil || !runsPtxas {
		return nil
	}
	return p.Consumer.CompilerConflict(p.searchWorld, p.Toolkit)
}

// SettingsFor returns the settings with which "cudapin env" points the consumer to a toolkit.
func (p *Prediction) SettingsFor(toolkit *detect.Toolkit) []shell.Setting {
	return p.Consumer.Settings(p.world, toolkit, true)
}
