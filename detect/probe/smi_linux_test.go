package probe

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// withSMI returns an environment whose nvidia-smi is a shell script.
func withSMI(t *testing.T, script string) []string {
	t.Helper()
	dir := t.TempDir() + "/bin"
	fixture.Write(t, dir+"/nvidia-smi", "#!/bin/sh\n"+script+"\n")
	return []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
}

func TestSMIIsAskedForCapabilities(t *testing.T) {
	answer, err := askSMI(withSMI(t, `echo chatter >&2; [ "$*" = "--query-gpu=compute_cap,name,uuid --format=csv,noheader" ] && echo 9.0`), Usual)
	if err != nil || fmt.Sprint(answer.GPUs) != "[9.0]" {
		t.Errorf("got %v, %v", answer, err)
	}
	if _, err := askSMI(nil, Usual); err == nil || !strings.Contains(err.Error(), "not on PATH") {
		t.Errorf("with no nvidia-smi: %v", err)
	}
}

func TestOldSMIIsAskedForNames(t *testing.T) {
	answer, err := askSMI(withSMI(t, `case "$1" in
		*compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2 ;;
		*) echo 'Tesla K80, GPU-0a'; echo 'Tesla V100-SXM2-32GB, GPU-1b'; echo 'Graphics Device, GPU-2c' ;;
	esac`), Usual)
	if err != nil || fmt.Sprint(answer.GPUs, answer.Names) != "[3.7 7.0] [Tesla K80 Tesla V100-SXM2-32GB]" || len(answer.Unchecked) != 1 {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestSMIThatHangs(t *testing.T) {
	answer, err := askSMI(withSMI(t, "echo 9.0; sleep 600"), time.Second)
	if !errors.Is(err, os.ErrDeadlineExceeded) || !strings.Contains(err.Error(), "limit of 1 seconds") || answer.GPUs != nil {
		t.Errorf("got %v, %v", answer, err)
	}
}
