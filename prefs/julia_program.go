package prefs

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// juliaFromProgram finds the version of the julia command, without running it.
func (v *view) juliaFromProgram(project string) installation {
	program := v.realProgram(cmp.Or(v.opts.Program, "julia"))
	if program == "" {
		return installation{}
	}
	if julia := v.juliaFromTree(program); julia.isFound() || !v.isJuliaupLauncher(program) {
		return julia
	}
	return v.juliaFromJuliaup(project)
}

// realProgram finds a command and follows its links, or returns "".
func (v *view) realProgram(name string) string {
	if program := v.which(name); program != "" {
		return fspath.Real(program)
	}
	return ""
}

// which finds a command as the shell does, or returns "".
func (v *view) which(name string) string {
	if filepath.Base(name) != name {
		return v.abs(name)
	}
	isWindows := runtime.GOOS == "windows"
	if isWindows {
		name = strings.TrimSuffix(name, ".exe") + ".exe"
	}
	for _, dir := range filepath.SplitList(v.opts.Env["PATH"]) {
		f := v.files.at(v.abs(filepath.Join(dir, name)))
		if !f.isFile() {
			continue
		}
		if isWindows || f.info.Mode()&0o111 != 0 {
			return f.path
		}
	}
	return ""
}

// juliaFromTree reads the version from the installation whose bin holds program.
func (v *view) juliaFromTree(program string) installation {
	root := filepath.Dir(filepath.Dir(program))
	header := filepath.Join(root, "include", "julia", "julia_version.h")
	_, rest, _ := strings.Cut(string(readHint(header)), `JULIA_VERSION_STRING "`)
	version, _, _ := strings.Cut(rest, `"`)

	julia := parseJulia(version, header)
	if !julia.isFound() {
		// Distributions move the headers to another package.
		julia = newestJuliaIn(filepath.Join(root, "share", "julia", "stdlib"), "v", "")
	}
	if julia.isFound() {
		julia.root = root
	}
	return julia
}

func (v *view) isJuliaupLauncher(program string) bool {
	if strings.HasPrefix(filepath.Base(program), "julialauncher") {
		return true
	}
	return v.files.first(filepath.Dir(program), []string{"juliaup", "juliaup.exe"}) != nil
}

// juliaupSettings is the part of juliaup.json that chooses a Julia.
type juliaupSettings struct {
	Default           string
	Overrides         []struct{ Path, Channel string }
	InstalledChannels map[string]struct{ Version, Target, Command string }
	Settings          struct{ ManifestVersionDetect bool }
}

// overrideIn returns the channel of the innermost override that covers dir, or "".
func (s *juliaupSettings) overrideIn(dir string) (channel string) {
	longest := 0
	for _, override := range s.Overrides {
		if fspath.IsWithin(dir, override.Path) && len(override.Path) > longest {
			channel, longest = override.Channel, len(override.Path)
		}
	}
	return channel
}

// juliaFromJuliaup returns the Julia that juliaup's launcher would start.
func (v *view) juliaFromJuliaup(project string) installation {
	depot := cmp.Or(v.opts.Env["JULIAUP_DEPOT_PATH"], filepath.Join(v.home(), ".julia"))
	path := v.abs(filepath.Join(depot, "juliaup", "juliaup.json"))
	var settings juliaupSettings
	if err := json.Unmarshal(readHint(path), &settings); err != nil {
		return installation{}
	}

	name := cmp.Or(v.opts.Env["JULIAUP_CHANNEL"], settings.overrideIn(v.opts.Dir))
	if name == "" && settings.Settings.ManifestVersionDetect {
		if julia := v.juliaFromManifest(project); julia.isFound() {
			return julia
		}
	}
	channel := settings.InstalledChannels[cmp.Or(name, settings.Default)]
	if channel.Target != "" {
		// It is an alias of another channel.
		channel = settings.InstalledChannels[channel.Target]
	}
	if channel.Command != "" {
		// It is a link to a Julia that juliaup did not install.
		return v.juliaFromTree(v.realProgram(channel.Command))
	}
	// The platform follows the plus sign, as in 1.10.4+0.x64.linux.gnu.
	version, _, _ := strings.Cut(channel.Version, "+")
	return parseJulia(version, path)
}

// readHint returns a small file's content. It returns nil on any error, since Julia does not need the file.
func readHint(path string) []byte {
	data, _ := safefile.ReadFile(path, projectLimit)
	return data
}
