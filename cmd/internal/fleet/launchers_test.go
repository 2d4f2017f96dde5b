package fleet

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
)

// read reads files in which <n1> stands for a passing report of the host n1.
func read(t *testing.T, files ...string) *Summary {
	t.Helper()
	var f Fleet
	for _, text := range files {
		text = regexp.MustCompile(`<(n\d[.a-z]*)>`).ReplaceAllString(text, `{"schema":1,"host":"$1","ok":true}`)
		if err := f.Read("in", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	return f.Summary()
}

func TestHealthyClustersPass(t *testing.T) {
	cases := []struct{ name, input, hosts string }{
		{name: "srun", hosts: "n[1-2]", input: "srun: job 7 queued and waiting for resources\nsrun: job 7 has been allocated resources\n" +
			" 0: Welcome\n 0: \n 0: <n1>\n11: <n2>\n11:\n11: note: goodbye"},
		{name: "srun waits for a node", hosts: "n1", input: "srun: Required node not available (down, drained or reserved)\n<n1>\n"},
		{name: "exit of tasks that reported", hosts: "n1", input: "0: <n1>\nsrun: error: n1: tasks 0-1: Exited with exit code 1\n1: <n1>\n"},
		{name: "exit of a node that reported", hosts: "n1", input: "<n1>\nsrun: error: n1: task 0: Exited with exit code 1\n"},
		{name: "exit of a node that reported with its domain", hosts: "n1.example.org", input: "0: <n1.example.org>\nsrun: error: n1: task 0: Exited with exit code 1\n"},
		{name: "pdsh", hosts: "gpu1", input: "gpu1: Warning: Permanently added 'gpu1' (ED25519) to the list of known hosts.\r\n" +
			"gpu1: *** Authorised use only ***\ngpu1:\ngpu1: <n1>\n"},
		{name: "ssh", hosts: "n1", input: "Warning: Permanently added 'n1' (RSA) to the list of known hosts.\r\n<n1>\r\nConnection to n1 closed.\r\n"},
		{name: "only the banner is labelled", hosts: "n1", input: "n1: Welcome\n<n1>\n"},
		{name: "clush around srun", hosts: "gpu1", input: "gpu1: 0: Welcome\ngpu1: 0: <n1>\n"},
		{name: "kubectl", hosts: "n1", input: "[pod/check-x7/main] CUDA 12.4\n[pod/check-x7/main] 2030-01-01T00:00:00Z <n1>\n"},
		{name: "parallel", hosts: "n[1-2]", input: "a\t\na\tWelcome\na\t<n1>\nb c\t<n2>\n"},
		{name: "mpiexec", hosts: "n[1-2]", input: "[0] Welcome\n[0] <n1>\n[1] <n2>\n"},
		{name: "mpirun 4", hosts: "n1", input: "[1,0]<stderr>:Welcome\n[1,0]<stdout>:<n1>\n"},
		{name: "mpirun 5", hosts: "n1", input: "[prterun-login-12@1,0]<stdout>: <n1>\n"},
		{name: "ansible", hosts: "n[1-2]", input: "a | CHANGED | rc=0 >>\nWelcome\n<n1>\nb | CHANGED | rc=0 >>\n<n2>Welcome\n"},
		{name: "ansible -o", hosts: "n1", input: "a | CHANGED | rc=0 | (stdout) <n1> (stderr) Welcome\n"},
		{name: "two on a line", hosts: "n[1-2]", input: "<n1><n2>\n"},
	}
	for _, c := range cases {
		s := read(t, c.input)
		if !s.OK() || len(s.Groups) != 1 || Fold(s.Groups[0].Hosts) != c.hosts {
			t.Errorf("%s: %+v", c.name, s)
		}
	}
}

func TestTroubleStillFails(t *testing.T) {
	cases := []struct {
		name, input, missing string
		unreadable           int
	}{
		{name: "killed", input: "0: <n1>\nsrun: error: n2: task 1: Killed", missing: "n2", unreadable: 1},
		{name: "killed beside a task that reported", input: "0: <n1>\nsrun: error: n1: task 1: Killed", unreadable: 1},
		{name: "exit with no report", input: "<n1>\nsrun: error: n2: task 1: Exited with exit code 1", missing: "n2", unreadable: 1},
		{name: "exit beside a task that reported", input: "0: <n1>\nsrun: error: n1: tasks 0-1: Exited with exit code 1", unreadable: 1},
		{name: "killed under clush", input: "a: <n1>\na: srun: error: n2: task 1: Killed", unreadable: 1},
		{name: "task without a report", input: "0: <n1>\n1: Welcome", missing: "task 1", unreadable: 1},
		{name: "host with only an empty line", input: "a: <n1>\nb: ", missing: "b"},
		{name: "host with only chatter", input: "a: <n1>\nb: Connection to b closed.", missing: "b"},
		{name: "connection lost", input: "<n1>\nConnection to n2 closed by remote host.", unreadable: 1},
		{name: "unreachable", input: "<n1>\nssh: connect to host n2 port 22: No route to host", missing: "n2", unreadable: 1},
		{name: "unlabelled", input: "<n1>\nSegmentation fault", unreadable: 1},
		{name: "after a report", input: "<n1>Segmentation fault", unreadable: 1},
		{name: "damaged beside a whole one", input: "a: <n1>\na: {\"schema\":1,\"ok\":fa", unreadable: 1},
		{name: "pod", input: "[pod/a/main] <n1>\n[pod/b/main] not found", missing: "b", unreadable: 1},
		{name: "ansible", input: "a | CHANGED | rc=0 >>\n<n1>\nb | UNREACHABLE! => {\n}", missing: "b", unreadable: 2},
	}
	for _, c := range cases {
		s := read(t, c.input)
		if s.OK() || s.Nodes != 1 || Fold(s.Missing) != c.missing || s.Unreadable != c.unreadable {
			t.Errorf("%s: %+v", c.name, s)
		}
	}
}

func TestATaskOfAnotherFileExcusesNothing(t *testing.T) {
	if s := read(t, "0: <n1>", "0: Killed"); s.OK() || s.Unreadable != 1 {
		t.Errorf("%+v", s)
	}
}

func TestBannersDoNotHideADeadHost(t *testing.T) {
	var input strings.Builder
	for i := range 3 * kindsShown {
		fmt.Fprintf(&input, "a: line %d of the banner\n", i)
	}
	s := read(t, input.String()+"b: no route\na: <n1>\n")
	if len(s.Lines) != 1 || s.Lines[0].Text != "no route" || s.Ignored != 3*kindsShown {
		t.Errorf("%+v", s)
	}
}

// filler is an endless line.
type filler struct{}

func (filler) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestReadingGoesOnAfterAVeryLongLine(t *testing.T) {
	var f Fleet
	err := f.Read("in", io.MultiReader(io.LimitReader(filler{}, 100<<20), strings.NewReader("\n"+`{"schema":1,"ok":true}`)))
	if s := f.Summary(); err != nil || s.Nodes != 1 || s.Unreadable != 1 {
		t.Errorf("%+v, %v", s, err)
	}
}
