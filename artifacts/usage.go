package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// logUse protects the artifacts from Pkg.gc, which keeps an artifact whose Artifacts.toml is in one
// log, provided that the package around that file is used by a Manifest in the other.
// If both logs are complete, nothing is written.
func (p *Plan) logUse() error {
	depot := p.catalog.depots[0]
	artifactsDir := filepath.Join(depot, "artifacts")
	packagesDir := filepath.Join(depot, "packages") + string(filepath.Separator)

	var artifactFiles []string
	usesDepot := slices.ContainsFunc(p.Sources, isInstalled)
	for _, a := range p.Artifacts {
		inDepot := a.State != Missing && a.State != Unreadable && filepath.Dir(a.Path) == artifactsDir
		if inDepot && !slices.Contains(artifactFiles, a.listedIn) {
			artifactFiles = append(artifactFiles, a.listedIn)
		}
		if inDepot || strings.HasPrefix(a.listedIn, packagesDir) {
			usesDepot = true
		}
	}

	err := addToLog(depot, "artifact_usage.toml", artifactFiles)
	if err == nil && usesDepot && p.catalog.releases.Manifest != "" {
		err = addToLog(depot, "manifest_usage.toml", []string{p.catalog.releases.Manifest})
	}
	if errors.Is(err, syscall.EROFS) {
		return nil // gc cannot delete anything there either
	}
	return err
}

// addToLog adds the files that one of a depot's logs lacks. An entry's age does not matter.
func addToLog(depot, name string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	log := filepath.Join(depot, "logs", name)
	// An error may come from a log that Pkg is just writing, so it counts only under the lock.
	if entries, err := missingEntries(log, files); err == nil && len(entries) == 0 {
		return nil
	}
	if err := makeLogsDir(depot); err != nil {
		return err
	}
	unlock, err := pidLock(log + ".pid")
	if err != nil {
		return cannotWrite("in "+filepath.Dir(log), err)
	}
	defer unlock()

	entries, err := missingEntries(log, files)
	if err != nil || len(entries) == 0 {
		return err
	}
	err = appendToFile(log, entries)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		err = replaceLog(log, entries)
	}
	if err != nil {
		return cannotWrite(log, err)
	}
	return nil
}

// missingEntries returns the text to append so that the log lists all the files.
func missingEntries(log string, files []string) ([]byte, error) {
	logged, err := prefs.ReadTOML(log)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	type use struct {
		Time time.Time `toml:"time"`
	}
	// In UTC, because a numeric offset makes gc throw.
	now := time.Now().UTC().Truncate(time.Millisecond)
	entries := map[string][]use{}
	for _, file := range files {
		if len(logged.Get(file).Elements()) == 0 {
			entries[file] = []use{{Time: now}}
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	text, err := toml.Marshal(entries)
	return slices.Concat([]byte("\n"), text), err
}

// makeLogsDir gives a new directory of logs the mode of the artifacts' one, so
// that whoever can install into a shared depot can also log the use.
func makeLogsDir(depot string) error {
	logs := filepath.Join(depot, "logs")
	err := os.Mkdir(logs, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return cannotWrite(logs, err)
	}
	if artifacts, err := os.Stat(filepath.Join(depot, "artifacts")); err == nil {
		_ = os.Chmod(logs, artifacts.Mode()|0o700) // some filesystems have no modes
	}
	safefile.GiveToDirOwner(logs)
	return nil
}

func appendToFile(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if _, err := file.Write(text); err != nil {
		_ = file.Truncate(before.Size()) // half an entry would make gc throw
		return err
	}
	return file.Close()
}

// replaceLog writes a log that is new or is another user's. Like Pkg 1.12, it
// needs only the right to write the directory, which safefile.Update would
// refuse. All who have that right may write the new file.
func replaceLog(log string, entries []byte) error {
	old, err := os.ReadFile(log)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir, err := os.Stat(filepath.Dir(log))
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(log), filepath.Base(log)+".tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if _, err := draft.Write(slices.Concat(old, entries)); err != nil {
		return err
	}
	_ = draft.Chmod(dir.Mode().Perm() & 0o666) // some filesystems have no modes
	if err := draft.Close(); err != nil {
		return err
	}
	safefile.GiveToDirOwner(draft.Name())
	return os.Rename(draft.Name(), log)
}

// pidLock takes the lock that Pkg takes, which by Pkg's rule is stale after three seconds.
func pidLock(path string) (unlock func(), err error) {
	const stale = 3 * time.Second
	deadline := time.Now().Add(5 * stale)
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if err == nil {
			host, _ := os.Hostname()
			fmt.Fprintf(file, "%d %s", os.Getpid(), host)
			_ = file.Close() // the file's existence is the lock, whatever it holds
			return func() { _ = os.Remove(path) }, nil
		}
		if !errors.Is(err, fs.ErrExist) || time.Now().After(deadline) {
			return nil, err
		}
		info, err := os.Stat(path)
		if err == nil && time.Since(info.ModTime()).Abs() > stale {
			if err := os.Remove(path); errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
}
