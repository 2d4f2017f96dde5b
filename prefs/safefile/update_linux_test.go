package safefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// endedProcess returns a holder on this host that is no longer running.
func endedProcess(t *testing.T) holder {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	must(t, child.Run())
	h := thisProcess()
	h.PID = child.Process.Pid
	return h
}

func lockText(t *testing.T, h holder) string {
	data, err := json.Marshal(h)
	must(t, err)
	return string(data)
}

func TestOnlyALockWhoseHolderIsGoneIsTakenOver(t *testing.T) {
	ended := endedProcess(t)
	longAgo := time.Unix(1e9, 0)
	cases := []struct {
		name    string
		change  func(*holder)
		written time.Time
		// heldBy is empty if the lock is to be taken over.
		heldBy string
	}{
		{name: "ended", change: func(*holder) {}},
		{name: "PID used again", change: func(h *holder) { h.PID, h.Started = os.Getpid(), "1" }},
		{name: "host restarted", change: func(h *holder) { h.Boot = "other" }, written: longAgo},
		{name: "running", change: func(h *holder) { h.PID = os.Getpid() }, heldBy: "on " + ended.Host},
		{name: "running for long", change: func(h *holder) { h.PID = os.Getpid() }, written: longAgo, heldBy: "on " + ended.Host},
		{name: "other host", change: func(h *holder) { h.Host, h.Boot = "gpu7", "other" }, written: longAgo, heldBy: "on gpu7"},
		{name: "namesake", change: func(h *holder) { h.Boot = "other" }, heldBy: "on " + ended.Host},
		{name: "other container", change: func(h *holder) { h.Namespace = "pid:[1]" }, heldBy: "on " + ended.Host},
		{name: "nobody named", change: func(h *holder) { *h = holder{} }, heldBy: "an unknown process"},
	}
	defer func(usual time.Duration) { quiet = usual }(quiet)
	quiet = 0
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			h := ended
			c.change(&h)
			before := map[string]string{"a": "old", "a.lock": lockText(t, h), "a" + temporaryMark + "X": "draft"}
			dir := directory(t, before)
			must(t, os.Chtimes(dir+"/a.lock", c.written, c.written))

			ctx, giveUp := context.WithCancelCause(t.Context())
			defer giveUp(nil)
			err := Update(ctx, editing(dir, toNew, "a"), func(message string) { giveUp(errors.New(message)) })
			if c.heldBy == "" {
				must(t, err)
				wantFiles(t, dir, map[string]string{"a": "new"})
				return
			}
			if err == nil || !strings.Contains(err.Error(), c.heldBy) || !strings.Contains(err.Error(), dir+"/a.lock") {
				t.Errorf("got %v", err)
			}
			wantFiles(t, dir, before)
		})
	}
}

func TestParallelTakeoversLoseNothing(t *testing.T) {
	abandoned := lockText(t, endedProcess(t))
	for range 10 {
		// The second lock is that of a takeover which was killed in turn.
		dir := directory(t, map[string]string{"count.lock": abandoned, "count.lock.lock": abandoned})
		incrementAtOnce(t, dir, 6)
		wantFiles(t, dir, map[string]string{"count": "6"})
	}
}

// sharedACL is "user::rw- user:4242:rw- group::r-- mask::rw- other::---" as the kernel stores it.
func sharedACL(t *testing.T) []byte {
	type entry struct {
		Tag, Permissions uint16
		ID               int32
	}
	const version = 2
	data, err := binary.Append(binary.LittleEndian.AppendUint32(nil, version), binary.LittleEndian, []entry{
		{Tag: 0x01, Permissions: 6, ID: -1},
		{Tag: 0x02, Permissions: 6, ID: 4242},
		{Tag: 0x04, Permissions: 4, ID: -1},
		{Tag: 0x10, Permissions: 6, ID: -1},
		{Tag: 0x20, Permissions: 0, ID: -1},
	})
	must(t, err)
	return data
}

func setAttribute(t *testing.T, path, name string, value []byte) {
	err := unix.Setxattr(path, name, value, 0)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) {
		t.Skipf("the temporary directory cannot hold %s: %v", name, err)
	}
	must(t, err)
}

func TestACLAndAttributesStay(t *testing.T) {
	dir := directory(t, map[string]string{"a": "old"})
	want := map[string][]byte{posixACL: sharedACL(t), "user.note": []byte("ours")}
	for name, value := range want {
		setAttribute(t, dir+"/a", name, value)
	}
	must(t, Update(t.Context(), editing(dir, toNew, "a"), nil))
	wantFiles(t, dir, map[string]string{"a": "new"})
	for name, value := range want {
		if got := attribute(dir+"/a", name); !bytes.Equal(got, value) {
			t.Errorf("%s is %x, want %x", name, got, value)
		}
	}
}

func TestDefaultACLReachesOnlyNewFiles(t *testing.T) {
	dir := directory(t, map[string]string{"a": "old"})
	setAttribute(t, dir, "system.posix_acl_default", sharedACL(t))
	must(t, Update(t.Context(), editing(dir, toNew, "a", "created"), nil))
	if acl := attribute(dir+"/a", posixACL); acl != nil {
		t.Errorf("the old file gained the ACL %x", acl)
	}
	if attribute(dir+"/created", posixACL) == nil {
		t.Error("the new file has no ACL")
	}
}

func TestNewFileBelongsToTheDirectorysOwner(t *testing.T) {
	dir := directory(t, nil)
	owner := os.Getuid()
	if os.Chown(dir, 4242, 4242) == nil { // Only root may.
		owner = 4242
	}
	must(t, Update(t.Context(), editing(dir, toNew, "created"), nil))
	var info unix.Stat_t
	must(t, unix.Stat(dir+"/created", &info))
	if int(info.Uid) != owner {
		t.Errorf("the file belongs to %d, want %d", info.Uid, owner)
	}
}
