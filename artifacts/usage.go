package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/cudapin/cudapin/prefs"
)

// logUse keeps Pkg.gc away. It spares an artifact whose Artifacts.toml is in one
// log, provided that the package around that file is used by a Manifest in the other.
func (p *Plan) logUse() error {
	s := p.survey
	artifacts := filepath.Join(s.depots[0], "artifacts")
	var files []string
	for _, a := range p.Artifacts {
		if a.State != Missing && filepath.Dir(a.Path) == artifacts && !slices.Contains(files, a.listedIn) {
			files = append(files, a.listedIn)
		}
	}
	logs := filepath.Join(s.depots[0], "logs")
	err := appendUsage(filepath.Join(logs, "artifact_usage.toml"), files)
	if s.manifest != "" && (len(files) > 0 || slices.ContainsFunc(p.Sources, isInstalled)) {
		err = errors.Join(err, appendUsage(filepath.Join(logs, "manifest_usage.toml"), []string{s.manifest}))
	}
	if err != nil {
		return fmt.Errorf("cannot log the use, so Pkg.gc may delete the artifacts: %w", err)
	}
	return nil
}

// appendUsage adds the files that the log lacks. An entry's age does not matter.
func appendUsage(log string, files []string) error {
	if len(files) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(log), 0o777); err != nil {
		return err
	}
	unlock, err := pidLock(log + ".pid")
	if err != nil {
		return err
	}
	defer unlock()
	old, err := prefs.ReadTOML(log)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	type use struct {
		Time time.Time `toml:"time"`
	}
	entries := map[string][]use{}
	for _, file := range files {
		if old.Get(file).Elements() == nil {
			// In UTC, because a numeric offset makes gc throw.
			entries[file] = []use{{time.Now().UTC().Truncate(time.Millisecond)}}
		}
	}
	text, err := toml.Marshal(entries)
	if err != nil || len(entries) == 0 {
		return err
	}
	f, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if _, err = f.Write(append([]byte("\n"), text...)); err != nil {
		_ = f.Truncate(info.Size()) // half an entry would make gc throw
		return err
	}
	return f.Close()
}

// pidLock takes the lock that Pkg takes, which by Pkg's rule is stale after three seconds.
func pidLock(path string) (unlock func(), err error) {
	const stale = 3 * time.Second
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if err == nil {
			host, _ := os.Hostname()
			fmt.Fprintf(f, "%d %s", os.Getpid(), host)
			return func() { _ = os.Remove(path) }, f.Close()
		}
		if !errors.Is(err, fs.ErrExist) || time.Since(start) > 5*stale {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() > stale {
			_ = os.Remove(path)
		}
	}
}
