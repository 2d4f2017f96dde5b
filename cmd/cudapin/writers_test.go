//go:build linux && amd64

package main

import (
	"encoding/binary"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestNineWritersLoseNothing(t *testing.T) {
	t.Parallel()
	const (
		preferences = "LocalPreferences.toml"
		project     = "Project.toml"
	)
	// Each writer changes a value that no other one touches, so none can make up for a lost update.
	writers := []struct{ args, file, key, want string }{
		{args: "12.4 --only runtime", file: preferences, key: "CUDA_Runtime_jll.version", want: "12.4"},
		{args: "--local --only runtime", file: preferences, key: "CUDA_Runtime_jll.local", want: "true"},
		{args: "12.6 --only compiler", file: preferences, key: "CUDA_Compiler_jll.version", want: "12.6"},
		{args: "--local --only compiler", file: preferences, key: "CUDA_Compiler_jll.local", want: "true"},
		{args: "--no-compat", file: preferences, key: "CUDA_Driver_jll.compat", want: "false"},
		{args: "--export 12.0 --only runtime", file: project, key: "preferences.CUDA_Runtime_jll.version", want: "12.0"},
		{args: "--export --no-local --only runtime", file: project, key: "preferences.CUDA_Runtime_jll.local", want: "false"},
		{args: "--export 12.2 --only compiler", file: project, key: "preferences.CUDA_Compiler_jll.version", want: "12.2"},
		{args: "--export --compat", file: project, key: "preferences.CUDA_Driver_jll.compat", want: "true"},
	}
	for range 5 {
		s := newSandbox(t)
		s.write(project, "")
		s.write(preferences, "[MPIPreferences]\nbinary = \"system\"\n"+fixture.Pin("11.8", false))
		var running []*exec.Cmd
		for _, writer := range writers {
			cmd := s.command(strings.Fields("cudapin set " + writer.args)...)
			fixture.Must(t, cmd.Start())
			running = append(running, cmd)
		}
		for _, cmd := range running {
			fixture.Must(t, cmd.Wait())
		}
		for _, writer := range writers {
			s.wantValue(writer.file, writer.key, writer.want)
		}
		for _, pkg := range []string{prefs.Runtime, prefs.Compiler, prefs.Driver} {
			s.wantValue(project, "extras."+pkg, prefs.UUID(pkg))
		}
		s.wantValue(preferences, "MPIPreferences.binary", "system")
		if left := s.filesBeside(project, preferences); len(left) > 0 {
			t.Fatalf("the writers left %q", left)
		}
	}
}

// wantValue fails unless a TOML file has a string at a dotted key.
func (s *sandbox) wantValue(file, key, want string) {
	s.Helper()
	value, err := prefs.ReadTOML(s.path(file))
	fixture.Must(s, err)
	for part := range strings.SplitSeq(key, ".") {
		value = value.Get(part)
	}
	if value.Str() != want {
		s.Fatalf("%s is not %q in\n%s", key, want, fixture.Read(s, s.path(file)))
	}
}

// filesBeside returns the regular files in the sandbox's top directory, but for those named.
func (s *sandbox) filesBeside(names ...string) []string {
	entries, err := os.ReadDir(s.root)
	fixture.Must(s, err)
	var others []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && !slices.Contains(names, entry.Name()) {
			others = append(others, entry.Name())
		}
	}
	return others
}

func TestKillLeavesWholeFiles(t *testing.T) {
	t.Parallel()
	const filler = "# a long file makes the write take a while\n"
	old := strings.Repeat(filler, 10_000)
	names := []string{"Project.toml", "LocalPreferences.toml"}
	s := newSandbox(t)
	restore := func() {
		for _, name := range s.filesBeside() {
			fixture.Must(t, os.Remove(s.path(name)))
		}
		for _, name := range names {
			s.write(name, old)
		}
	}

	// An undisturbed run shows the new content, and how many steps the write has.
	restore()
	watch := watchDirectory(t, s.root)
	s.must("cudapin", "set", "12.4")
	steps := 0
	for watch.next() {
		steps++
	}
	watch.close()
	written := map[string]string{}
	for _, name := range names {
		written[name] = fixture.Read(t, s.path(name))
	}

	// Kill after each step in turn. A kill may come too late, so go on until enough did not.
	const enough = 10
	killsInWrite := 0
	for attempt := 0; attempt < 2*steps || killsInWrite < enough; attempt++ {
		if attempt == 500 {
			t.Fatalf("only %d of %d kills landed in a write", killsInWrite, attempt)
		}
		restore()
		s.killAfter(1+attempt%steps, "cudapin", "set", "12.4")
		replaced := 0
		for _, name := range names {
			switch got := fixture.Read(t, s.path(name)); got {
			case old:
			case written[name]:
				replaced++
			default:
				t.Fatalf("%s is neither old nor new: %d bytes", name, len(got))
			}
		}
		// The write was under way if only one file is new, or new content lies beside them.
		staged := slices.ContainsFunc(s.filesBeside(names...), func(name string) bool {
			return strings.HasPrefix(fixture.Read(t, s.path(name)), filler)
		})
		if staged || replaced == 1 {
			killsInWrite++
		}
	}
}

// killAfter kills a command once it has made so many changes in the sandbox's top directory.
func (s *sandbox) killAfter(steps int, words ...string) {
	watch := watchDirectory(s, s.root)
	defer watch.close()
	cmd := s.command(words...)
	fixture.Must(s, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	for steps > 0 {
		select {
		case <-exited:
			return
		default:
		}
		if watch.next() {
			steps--
		}
	}
	_ = cmd.Process.Kill()
	<-exited
}

// directoryWatch counts the files that are created, written and renamed in a directory.
type directoryWatch struct {
	t       testing.TB
	fd      int
	pending []byte // events that were read and not yet counted
}

func watchDirectory(t testing.TB, dir string) *directoryWatch {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	fixture.Must(t, err)
	_, err = unix.InotifyAddWatch(fd, dir, unix.IN_CREATE|unix.IN_MODIFY|unix.IN_MOVED_TO)
	fixture.Must(t, err)
	return &directoryWatch{t: t, fd: fd}
}

// next takes one event. It reports false if none comes within a moment.
func (w *directoryWatch) next() bool {
	if len(w.pending) == 0 {
		const milliseconds = 10
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, milliseconds)
		buffer := make([]byte, 4096)
		n, err := unix.Read(w.fd, buffer)
		if err != nil {
			return false
		}
		w.pending = buffer[:n]
	}
	// The last field of an event's header is the length of the name that follows it.
	nameLength := binary.NativeEndian.Uint32(w.pending[unix.SizeofInotifyEvent-4:])
	w.pending = w.pending[unix.SizeofInotifyEvent+nameLength:]
	return true
}

func (w *directoryWatch) close() {
	fixture.Must(w.t, unix.Close(w.fd))
}
