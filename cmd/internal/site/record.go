package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

const (
	recordFormat = 1
)

// record keeps the flags that later runs reuse. It is a file of its own,
// because the admin may edit or delete any script.
type record struct {
	Format   int               `json:"format"`
	Toolkits []string          `json:"toolkits,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
}

func (s *Site) record() (string, error) {
	for _, root := range s.Toolkits {
		if !utf8.ValidString(root) {
			return "", fmt.Errorf("%q cannot be recorded: it is not UTF-8", root)
		}
	}
	data, err := json.MarshalIndent(record{Format: recordFormat, Toolkits: s.Toolkits, Env: s.Env}, "", "  ")
	return string(data) + "\n", err
}

func parseRecord(dir, text string) (*Site, error) {
	path := filepath.Join(dir, recordName)
	damaged := func(line int, cause error) error {
		return prefs.ErrorAt(path, line, fmt.Errorf("%w; fix this file, or remove it and cudapin rebuilds it from the scripts", cause))
	}
	text = strings.TrimPrefix(text, "\ufeff")
	var r record
	err := json.Unmarshal([]byte(text), &r)
	if r.Format > recordFormat {
		return nil, prefs.ErrorAt(path, 0, errors.New("the site was written by a later release of cudapin"))
	}
	if err != nil {
		return nil, damaged(lineOf(err, text), err)
	}
	if r.Format != recordFormat {
		return nil, damaged(0, errors.New(`"format" is not 1`))
	}
	for _, root := range r.Toolkits {
		if !filepath.IsAbs(root) {
			return nil, damaged(0, fmt.Errorf("the toolkit %q is not an absolute path", root))
		}
	}
	for name, value := range r.Env {
		if err := CheckVariable(name, value); err != nil {
			return nil, damaged(0, err)
		}
	}
	return &Site{Dir: dir, Toolkits: r.Toolkits, Env: r.Env}, nil
}

// lineOf returns the line of text at which decoding failed, or 0.
func lineOf(err error, text string) int {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	} else {
		return 0
	}
	return 1 + strings.Count(text[:max(offset-1, 0)], "\n")
}

// CheckVariable fails for a variable that a site's scripts cannot set.
func CheckVariable(name, value string) error {
	// The name goes into the scripts unquoted.
	identifier := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	ownPrefix := strings.HasPrefix(name, "__CUDAPIN_") || strings.HasPrefix(name, "_cudapin_")
	switch {
	case !identifier.MatchString(name):
		return fmt.Errorf("%q is not the name of a variable", name)
	case name == loadedVariable || ownPrefix:
		return fmt.Errorf("%s is reserved for the site's scripts", name)
	case slices.Contains([]string{loadPathVariable, "PATH", "LD_LIBRARY_PATH"}, name):
		return fmt.Errorf("setting %s would erase what users and the site have put there", name)
	case !utf8.ValidString(value):
		return fmt.Errorf("%q cannot go into %s: it is not UTF-8", value, name)
	}
	return shell.Setting{Name: name, Op: shell.Set, Value: value}.Check()
}
