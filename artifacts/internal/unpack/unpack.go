// Package unpack extracts an archive by the rules of Julia's Tar, and computes
// its tree hash in the same pass.
package unpack

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/artifacts/internal/treehash"
)

// Limits bounds what an archive may unpack to.
type Limits struct {
	Bytes   int64
	Entries int
}

// ErrWrite marks a failure of the disk, which no other copy of the archive would mend.
var ErrWrite = errors.New("cannot write")

const bufferSize = 512 << 10

// Into extracts a compressed tar stream into the empty directory dir and returns
// its tree hash. On success it has read the stream to its end. Nothing is written
// outside dir. After a failure a read of r may still be under way. If the
// stream ends too soon, the error wraps [io.ErrUnexpectedEOF].
func Into(dir string, r io.Reader, limits Limits) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrWrite, err)
	}
	defer root.Close()
	plain, stop, err := decompress(r)
	if err != nil {
		return "", err
	}
	defer stop()
	x := &extraction{root: root, tree: treehash.NewDirectory(), limits: limits, buffer: make([]byte, bufferSize)}
	for archive := tar.NewReader(plain); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
		if err := x.add(h, archive); err != nil {
			return "", fmt.Errorf("entry %q: %w", h.Name, err)
		}
	}
	// The tar reader stops at the end marker, before the padding and the checksum.
	if _, err := io.CopyN(io.Discard, plain, 64<<20); err == nil {
		return "", errors.New("the archive goes on after its end")
	} else if !errors.Is(err, io.EOF) {
		return "", err
	}
	return x.tree.Hash(), nil
}

// extraction keeps in tree what it has put on disk, so it never has to ask the
// disk whether a path leads through a link.
type extraction struct {
	root    *os.Root
	tree    *treehash.Node
	limits  Limits
	bytes   int64
	entries int
	buffer  []byte
}

func (x *extraction) add(h *tar.Header, content io.Reader) error {
	if err := x.count(); err != nil || h.Typeflag == tar.TypeXGlobalHeader {
		return err
	}
	steps, err := split(h.Name)
	switch {
	case err != nil:
		return err
	case slices.Contains(steps, ".git"):
		return x.take(h.Size) // the hash leaves it out, so nothing would vouch for it
	case len(steps) == 0 && h.Typeflag == tar.TypeDir:
		return nil
	case len(steps) == 0:
		return errors.New("the path is empty")
	}
	parent, err := x.parent(steps)
	if err != nil {
		return err
	}
	name, file := steps[len(steps)-1], path.Join(steps...)
	if old := parent.Children[name]; old != nil {
		if old.Mode == treehash.Directory && h.Typeflag == tar.TypeDir {
			return nil
		}
		delete(parent.Children, name)
		if err := x.root.RemoveAll(file); err != nil {
			return written(err)
		}
	}
	var node *treehash.Node
	switch h.Typeflag {
	case tar.TypeDir:
		node, err = treehash.NewDirectory(), written(x.root.Mkdir(file, 0o777))
	case tar.TypeSymlink:
		node, err = treehash.Symlink(h.Linkname), written(x.root.Symlink(h.Linkname, file))
	case tar.TypeReg:
		node, err = x.write(file, h.Mode, h.Size, content)
	case tar.TypeLink:
		node, err = x.copy(file, h)
	default:
		err = errors.New("it is neither a file, a directory nor a link")
	}
	parent.Children[name] = node
	return err
}

func (x *extraction) count() error {
	if x.entries++; x.entries > x.limits.Entries {
		return fmt.Errorf("the archive has more than the limit of %d entries", x.limits.Entries)
	}
	return nil
}

func (x *extraction) take(size int64) error {
	if size > x.limits.Bytes-x.bytes {
		return fmt.Errorf("the archive unpacks to more than the limit of %d GiB", x.limits.Bytes>>30)
	}
	x.bytes += size
	return nil
}

func split(name string) ([]string, error) {
	steps := slices.DeleteFunc(strings.Split(name, "/"), func(step string) bool { return step == "" || step == "." })
	switch {
	case strings.HasPrefix(name, "/") || slices.Contains(steps, ".."):
		return nil, errors.New("the path leads outside the artifact")
	case len(name) > 4096:
		return nil, errors.New("the path is too long")
	}
	return steps, nil
}

// parent returns the directory that is to hold an entry, making it if need be.
func (x *extraction) parent(steps []string) (*treehash.Node, error) {
	dir := x.tree
	for i, step := range steps[:len(steps)-1] {
		next := dir.Children[step]
		if next == nil {
			if err := errors.Join(x.count(), written(x.root.Mkdir(path.Join(steps[:i+1]...), 0o777))); err != nil {
				return nil, err
			}
			next = treehash.NewDirectory()
			dir.Children[step] = next
		}
		if next.Mode != treehash.Directory {
			return nil, fmt.Errorf("the path leads through %q, which is a link or a file", path.Join(steps[:i+1]...))
		}
		dir = next
	}
	return dir, nil
}

func (x *extraction) write(file string, perm, size int64, content io.Reader) (*treehash.Node, error) {
	if err := x.take(size); err != nil {
		return nil, err
	}
	mode, readOnly := treehash.FileMode(fs.FileMode(perm)), fs.FileMode(0o444)
	if mode == treehash.Executable {
		readOnly = 0o555
	}
	f, err := x.root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, readOnly)
	if err != nil {
		return nil, written(err)
	}
	blob := treehash.Blob(size)
	_, err = io.CopyBuffer(io.MultiWriter(blob, disk{f}), io.LimitReader(content, size), x.buffer)
	// NFS reports a full disk only on closing.
	if closeErr := f.Close(); err == nil {
		err = written(closeErr)
	}
	return treehash.Leaf(mode, blob), err
}

// copy makes a hard link's file, which like Julia it copies.
func (x *extraction) copy(file string, h *tar.Header) (*treehash.Node, error) {
	steps, err := split(h.Linkname)
	if err != nil {
		return nil, err
	}
	node := x.tree
	for _, step := range steps {
		if node != nil {
			node = node.Children[step]
		}
	}
	if node == nil || node.Mode != treehash.File && node.Mode != treehash.Executable {
		return nil, fmt.Errorf("it is a hard link to %q, which is no earlier file", h.Linkname)
	}
	source, err := x.root.Open(path.Join(steps...))
	if err != nil {
		return nil, written(err)
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, written(err)
	}
	return x.write(file, h.Mode, info.Size(), source)
}

type disk struct{ file *os.File }

func (d disk) Write(p []byte) (int, error) {
	n, err := d.file.Write(p)
	return n, written(err)
}

// written marks an error of the disk, and drops its path in the staging directory.
func written(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%w: %w", ErrWrite, err)
}
