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
)

// ErrNoType means that a file does not define the type to remove.
var ErrNoType = errors.New("there is no node type")

// AddType writes a type into a file, and replaces any of that name. It returns the type as it
// will be read. If the file would not be valid afterwards, it writes nothing.
// waiting is as in [prefs.UpdateFiles].
func AddType(ctx context.Context, file, name string, written Written, waiting func(string)) (added Type, warnings []string, err error) {
	err = editTypes(ctx, file, waiting, func(document *prefs.Document) error {
		if err := written.writeTo(document, name); err != nil {
			return err
		}
		types, problems, err := parseTypes(document.Root())
		if i := slices.IndexFunc(types, func(t Type) bool { return t.Name == name }); i >= 0 {
			added, warnings = types[i], problems
		}
		return err
	})
	return added, warnings, err
}

// RemoveType takes a type out of a file. Neither that type nor the others need be valid.
func RemoveType(ctx context.Context, file, name string, waiting func(string)) error {
	return editTypes(ctx, file, waiting, func(document *prefs.Document) error {
		for defined := range document.Root().Get(nodesKey).Members {
			if defined == name {
				return document.Set([]string{nodesKey, name}, nil)
			}
		}
		return fmt.Errorf("%w %q in %s", ErrNoType, name, file)
	})
}

// editTypes applies a change to the file as it is under the lock.
func editTypes(ctx context.Context, file string, waiting func(string), change func(*prefs.Document) error) error {
	return prefs.UpdateFiles(ctx, func() ([]prefs.Rewrite, error) {
		document, err := prefs.ReadDocument(file)
		if err != nil {
			return nil, err
		}
		if err := checkLayout(document.Root()); err != nil {
			return nil, err
		}
		if err := change(document); err != nil {
			return nil, err
		}
		rewrite := document.Rewrite()
		if bytes.Equal(rewrite.Old, rewrite.New) {
			return nil, nil
		}
		return []prefs.Rewrite{rewrite}, nil
	}, waiting)
}

// writeTo deletes the keys that are left out last, so that the table never
// empties, and keeps its place among the comments.
func (w Written) writeTo(document *prefs.Document, name string) error {
	var leftOut []string
	for _, entry := range []struct {
		key     string
		value   any
		isGiven bool
	}{
		{key: driverKey, value: w.Driver, isGiven: w.Driver != ""},
		{key: gpusKey, value: w.GPUs, isGiven: len(w.GPUs) > 0},
		{key: platformKey, value: w.Platform, isGiven: w.Platform != ""},
		{key: offlineKey, value: w.Offline, isGiven: w.Offline},
	} {
		if !entry.isGiven {
			leftOut = append(leftOut, entry.key)
		} else if err := document.Set([]string{nodesKey, name, entry.key}, entry.value); err != nil {
			return err
		}
	}
	for _, key := range leftOut {
		if err := document.Set([]string{nodesKey, name, key}, nil); err != nil {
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
