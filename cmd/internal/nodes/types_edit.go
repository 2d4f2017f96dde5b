package nodes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// ErrNoType means that a file does not define the type to remove.
var ErrNoType = errors.New("there is no node type")

// Update is what is newly known of a type. A key that it leaves out stays as it is in the file.
type Update struct {
	Name string
	Written
	// GPUsJoin adds the GPUs to the file's, since a job sees only one node of the type.
	GPUsJoin bool
	// SetOffline takes the place of Offline, since it can also unset that key.
	SetOffline *bool
	// ForgetsDriver removes a driver that was seen only on nodes which are now another type.
	ForgetsDriver bool
	// IsGone removes the type, since its nodes are now in others.
	IsGone bool
}

// Merged is the result of [Merge].
type Merged struct {
	// Types holds the updated types, as they will be read.
	Types []Type
	// Replaced has a sentence for each value that is gone.
	Replaced []string
}

// Merge writes updates into a file. It writes nothing in a dry run, or if the file
// would not be valid afterwards. waiting is as in [safefile.Update].
func Merge(ctx context.Context, file string, updates []Update, dryRun bool, waiting func(string)) (merged Merged, err error) {
	err = editTypes(ctx, file, dryRun, waiting, func(doc *toml.Doc) error {
		merged = Merged{} // The file may be read more than once.
		for _, update := range updates {
			replaced, err := update.writeTo(doc)
			if err != nil {
				return prefs.ErrorAt(file, 0, err)
			}
			merged.Replaced = append(merged.Replaced, replaced...)
		}
		types, err := parseTypes(file, doc.Root)
		for _, update := range updates {
			if t := typeNamed(types, update.Name); t.Name != "" {
				merged.Types = append(merged.Types, t)
			}
		}
		return err
	})
	return merged, err
}

// RemoveType takes a type out of a file. Neither that type nor the others need be valid.
func RemoveType(ctx context.Context, file, name string, waiting func(string)) error {
	return editTypes(ctx, file, false, waiting, func(doc *toml.Doc) error {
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
func editTypes(ctx context.Context, file string, dryRun bool, waiting func(string), change func(*toml.Doc) error) error {
	return safefile.Update(ctx, func() ([]safefile.Rewrite, error) {
		doc, old, err := readTypesFile(file)
		if err != nil {
			return nil, err
		}
		if err := change(doc); err != nil {
			return nil, err
		}
		if dryRun || bytes.Equal(old, doc.Bytes()) {
			return nil, nil
		}
		return []safefile.Rewrite{{Path: file, Old: old, New: doc.Bytes()}}, nil
	}, waiting)
}

// writeTo reads the old values as plain text, so that an update can replace one that is not valid.
func (u Update) writeTo(doc *toml.Doc) (replaced []string, err error) {
	if u.IsGone {
		return []string{"removed " + u.Name + ", since its nodes are now in another type"}, doc.DeleteAll([]string{nodesKey, u.Name})
	}
	if u.ForgetsDriver {
		if err := doc.Delete([]string{nodesKey, u.Name, driverKey}); err != nil {
			return nil, err
		}
		replaced = append(replaced, "driver of "+u.Name+": unknown, since the nodes on which it was seen are now a type of their own")
	}
	for _, key := range typeKeys {
		if key == gpusKey && doc.Root.Get(nodesKey, u.Name, gpuKey) != nil {
			key = gpuKey
		}
		path := []string{nodesKey, u.Name, key}
		old, _ := texts(doc.Root.Get(path...))
		value := u.valueOf(key, old)
		if len(value) == 0 || slices.Equal(value, old) {
			continue
		}
		switch {
		case key == driverKey || key == platformKey:
			err = doc.Set(path, value[0], "")
		case key != offlineKey:
			err = doc.SetStrings(path, value)
		case !*u.SetOffline && len(doc.Root.Get(nodesKey, u.Name).Members()) > 1:
			err = doc.Delete(path) // The last key would take the type with it.
		default:
			err = doc.SetBool(path, *u.SetOffline)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(old, func(text string) bool { return !slices.Contains(value, text) }) {
			replaced = append(replaced, fmt.Sprintf("%s of %s: %s replaces %s", key, u.Name, strings.Join(value, ", "), strings.Join(old, ", ")))
		}
	}
	return replaced, nil
}

// valueOf returns the new value of a key, or nothing if the update leaves it out.
func (u Update) valueOf(key string, old []string) []string {
	switch {
	case key == driverKey && u.Driver != "":
		return []string{u.Driver}
	case key == platformKey && u.Platform != "" && !isPlatform(old, u.Platform):
		return []string{u.Platform}
	case key == offlineKey && u.SetOffline != nil:
		return []string{strconv.FormatBool(*u.SetOffline)}
	case key == partitionsKey:
		return u.Partitions
	case key != gpusKey && key != gpuKey:
		return nil
	case u.GPUsJoin:
		return joinGPUs(old, u.GPUs)
	}
	return u.GPUs
}

// isPlatform reports whether the file has a platform already, maybe in other words.
func isPlatform(old []string, platform string) bool {
	before, err := ParsePlatform(strings.Join(old, ""))
	after, _ := ParsePlatform(platform)
	return err == nil && before == after
}

// joinGPUs keeps one name for a model where Slurm has only the model, and a job saw its whole name.
func joinGPUs(old, added []string) []string {
	list := slices.Clone(old)
	for _, name := range added {
		gpu, _ := cuda.ProductOf(name)
		isSameModel := func(other string) bool {
			known, _ := cuda.ProductOf(other)
			return known.Model == gpu.Model
		}
		switch i := slices.Index(list, gpu.Model); {
		case slices.Contains(list, name), name == gpu.Model && slices.ContainsFunc(list, isSameModel):
		case i >= 0:
			list[i] = name
		default:
			list = append(list, name)
		}
	}
	return list
}

// FromFlags takes valid values of --driver, --gpu and --platform, any of which may be
// empty. It drops the header and the repeats of the driver that nvidia-smi prints.
func FromFlags(driver, gpus, platform string) Written {
	return Written{Driver: cmp.Or(values(driver)...), GPUs: values(gpus), Platform: platform}
}

// FromDriver describes the node on which a driver lists some GPUs.
func FromDriver(driver *detect.Driver, platform string) Written {
	// The kernel's number comes first: a forward-compatible libcuda may be in this user's environment alone.
	written := Written{Driver: cmp.Or(driver.Kernel, driver.Version), Platform: platform}
	// Where the number does not tell the CUDA version, as with a driver that is newer than cudapin, the version is worth more.
	named, err := detect.ParseDriver(written.Driver)
	if !driver.CUDA.IsZero() && (err != nil || (written.Driver == driver.Version && named.CUDA != driver.CUDA)) {
		written.Driver = driver.CUDA.String()
	}
	for i, capability := range driver.GPUs {
		text := strings.TrimSpace(driver.GPUNames[i])
		if named, err := ParseGPUs(text); err != nil || len(named) != 1 || named[0].Capability != capability {
			text = capability.SM()
		}
		if !slices.Contains(written.GPUs, text) {
			written.GPUs = append(written.GPUs, text)
		}
	}
	return written
}
