//go:build linux && amd64

package main

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// The parts of the reference that come from the contract and from the code's constants.

// TestJSONPage lists each command's fields, and then the members of the objects in them.
func TestJSONPage(t *testing.T) {
	// The keys of these objects are data.
	data := regexp.MustCompile(`\.(packages|works)\.[\w-]+`)
	contract := data.ReplaceAllString(readPage(t, "testdata/contract/json.txt"), ".$1")

	// Commands and objects go by their names. These objects' names mean something else in some commands.
	ambiguous := []string{"nodes[]", "versions[]", "verified", "skipped[]"}
	ofCommand, ofObject := map[string][]string{}, map[string][]string{}
	for line := range strings.Lines(contract) {
		words := strings.Fields(line)
		command, path := words[0], strings.Split(words[1], ".")[1:]
		ofCommand[command] = append(ofCommand[command], path[0])
		for i, member := range path[1:] {
			object := path[i]
			if i > 0 && path[i-1] == "origins" {
				object = "origins.KEY"
			}
			if slices.Contains(ambiguous, object) && slices.Contains([]string{"audit", "fleet", "needs", "nodes"}, command) {
				object += "` in `" + command
			}
			ofObject[object] = append(ofObject[object], member)
		}
	}
	generated(t, "json", fieldTable("Command", ofCommand)+fieldTable("Object", ofObject))
}

// fieldTable names each field once. The contract also has an array's name without [], where it was empty or null.
func fieldTable(title string, fields map[string][]string) string {
	text := "\n| " + title + " | Fields |\n|---|---|\n"
	for _, owner := range slices.Sorted(maps.Keys(fields)) {
		names := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(fields[owner]))), func(name string) bool {
			return name == "schema" || slices.Contains(fields[owner], name+"[]")
		})
		text += "| `" + owner + "` | `" + strings.Join(names, "`, `") + "` |\n"
	}
	return text
}

// TestLimitsPage takes each limit from the source, since most are not exported.
func TestLimitsPage(t *testing.T) {
	units := map[string]int64{"MiB": 1 << 20, "GiB": 1 << 30, "seconds": 1}
	text := "\n| What | Limit |\n|---|---|\n"
	for _, limit := range []struct{ what, file, name, unit string }{
		{"A preferences or project file", "prefs/files.go", "projectLimit", "MiB"},
		{"A Manifest", "prefs/files.go", "manifestLimit", "MiB"},
		{"A precompile cache, which is otherwise not checked", "cmd/internal/cache/file.go", "sizeLimit", "MiB"},
		{"An artifact, unpacked", "artifacts/install.go", "Bytes", "GiB"},
		{"The entries of an artifact", "artifacts/install.go", "Entries", ""},
		{"A zstd window", "artifacts/internal/unpack/decompress.go", "zstdWindowLimit", "MiB"},
		{"Node types", "cmd/internal/nodes/types.go", "mostTypes", ""},
		{"The GPUs of a type", "cmd/internal/nodes/types.go", "mostGPUs", ""},
		{"The projects of an audit", "cmd/internal/audit/audit.go", "UsualLimit", ""},
		{"A line for `fleet`, which is otherwise unreadable", "cmd/internal/fleet/lines.go", "lineLimit", "MiB"},
		{"An answer from a library or the driver", "detect/probe/probe.go", "Usual", "seconds"},
		{"The driver's answer where a job starts, and in `nodes add`", "detect/probe/probe.go", "Patient", "seconds"},
		{"Connecting to a server", "artifacts/internal/transfer/client.go", "ConnectLimit", "seconds"},
		{"Waiting for one holder of a file's lock", "prefs/safefile/lock.go", "patience", "seconds"},
	} {
		match := regexp.MustCompile(`\b` + limit.name + `(?: +=|:) ([\d_]+(?: << \d+)?)( \* time\.\w+)?`).FindStringSubmatch(readPage(t, limit.file))
		if match == nil || (limit.unit == "seconds") != (match[2] == " * time.Second") {
			t.Fatalf("%s has no %s in the expected unit", limit.file, limit.name)
		}
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, match[1])
		fixture.Must(t, err)
		value, _ := constant.Int64Val(result.Value)
		amount := strconv.FormatFloat(float64(value)/float64(max(units[limit.unit], 1)), 'f', -1, 64) + " " + limit.unit
		text += "| " + limit.what + " | " + strings.TrimSpace(amount) + " |\n"
	}
	generated(t, "limits", text)
}
