package nodes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// ErrNoType means that a file does not define the type to remove.
var ErrNoType = errors.New("there is no node type")

// AddType writes a type into a file, and replaces any of that name. It returns the type as it
// will be read. If the file would not be valid afterwards, it writes nothing.
// waiting is as in [safefile.Update].
func AddType(ctx context.Context, file, name string, written Written, waiting func(string)) (added Type, warnings []string, err error) {
	err = editTypes(ctx, file, waiting, func(doc *toml.Doc) error {
		if err := written.writeTo(doc, name); err != nil {
			return prefs.ErrorAt(file, 0, err)
		}
		types, problems, err := parseTypes(file, doc.Root)
		if i := slices.IndexFunc(types, func(t Type) bool { return t.Name == name }); i >= 0 {
			added, warnings = types[i], problems
		}
		return err
	})
	return added, warnings, err
}

// RemoveType takes a type out of a file. Neither that type nor the others need be valid.
func RemoveType(ctx context.Context, file, name string, waiting func(string)) error {
	return editTypes(ctx, file, waiting, func(doc *toml.Doc) error {
		if doc.Root.Get(nodesKey, name) == nil {
			return fmt.Errorf("%w %q in %s", ErrNoType, name, file)
		}
		if err := doc.DeleteAll([]string{nodesKey, name}); err != nil {
			return prefs.ErrorAt(file, 0, err)
		}
		return nil
	})
}

// editTypes applies a change to the file as it is under the lock. It writes UTF-8, with no byte order mark.
func editTypes(ctx context.Context, file string, waiting func(string), change func(*toml.Doc) error) error {
	return safefile.Update(ctx, func() ([]safefile.Rewrite, error) {
		doc, old, err := readTypesFile(file)
		if err != nil {
			return nil, err
		}
		if err := change(doc); err != nil {
			return nil, err
		}
		if bytes.Equal(old, doc.Bytes()) {
			return nil, nil
		}
		return []safefile.Rewrite{{Path: file, Old: old, New: doc.Bytes()}}, nil
	}, waiting)
}

// writeTo deletes the keys that are left out last, so that the table never
// empties, and keeps its place among the comments.
func (w Written) writeTo(doc *toml.Doc, name string) error {
	var leftOut [][]string
	for _, key := range []string{driverKey, gpusKey, platformKey, offlineKey} {
		var err error
		switch path := []string{nodesKey, name, key}; {
		case key == driverKey && w.Driver != "":
			err = doc.Set(path, w.Driver, "")
		case key == gpusKey && len(w.GPUs) > 0:
			err = doc.SetStrings(path, w.GPUs)
		case key == platformKey && w.Platform != "":
			err = doc.Set(path, w.Platform, "")
		case key == offlineKey && w.Offline:
			err = doc.SetBool(path, true)
		default:
			leftOut = append(leftOut, path)
		}
		if err != nil {
			return err
		}
	}
	for _, path := range leftOut {
		if err := doc.DeleteAll(path); err != nil {
			return err
		}
	}
	return nil
}

// FromFlags checks the values of --driver, --gpu and --platform, any of which may be
// empty. It drops the header and the repeats of the driver that nvidia-smi prints.
func FromFlags(driver, gpus, platform string) (Written, error) {
	written := Written{GPUs: values(gpus), Platform: platform}
	if driver != "" {
		if _, err := ParseDriver(driver); err != nil {
			return written, fmt.Errorf("--driver: %w", err)
		}
		written.Driver = values(driver)[0]
	}
	if _, err := ParseGPUs(gpus); err != nil {
		return written, fmt.Errorf("--gpu: %w", err)
	}
	if platform != "" {
		if _, err := ParsePlatform(platform); err != nil {
			return written, fmt.Errorf("--platform: %w", err)
		}
	}
	return written, nil
}

// FromDriver describes the node on which a driver lists some GPUs.
func FromDriver(driver *detect.Driver, platform string) Written {
	// The kernel's number comes first: a forward-compatible libcuda may be in this user's environment alone.
	written := Written{Driver: cmp.Or(driver.Kernel, driver.Version), Platform: platform}
	if written.Driver == "" && !driver.CUDA.IsZero() {
		written.Driver = driver.CUDA.String()
	}
	for i, capability := range driver.GPUs {
		text := strings.TrimSpace(driver.GPUNames[i])
		if named, err := ParseGPUs(text); err != nil || len(named) != 1 || named[0].Capability != capability {
			text = capability.String()
		}
		if !slices.Contains(written.GPUs, text) {
			written.GPUs = append(written.GPUs, text)
		}
	}
	return written
}
