// Package treehash computes git's tree hash, by which Julia names artifacts and packages.
package treehash

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Mode is the kind of a tree entry, in git's octal.
type Mode uint32

// The modes that git knows.
const (
	File       Mode = 0o100644
	Executable Mode = 0o100755
	Link       Mode = 0o120000
	Directory  Mode = 0o40000
)

// FileMode returns the mode of a regular file. Only the owner's execute bit counts.
func FileMode(perm fs.FileMode) Mode {
	if perm&0o100 != 0 {
		return Executable
	}
	return File
}

// Node is a file or link with the hash of its content, or a directory with its children.
type Node struct {
	Children map[string]*Node
	Mode     Mode
	sum      [sha1.Size]byte
}

// NewDirectory returns an empty directory.
func NewDirectory() *Node { return &Node{Mode: Directory, Children: map[string]*Node{}} }

// Blob returns the hash into which exactly size bytes of content are to be written.
func Blob(size int64) hash.Hash { return object("blob", size) }

// Leaf returns the node of a file or link whose content went into blob.
func Leaf(mode Mode, blob hash.Hash) *Node {
	n := &Node{Mode: mode}
	blob.Sum(n.sum[:0])
	return n
}

// Symlink returns the node of a link.
func Symlink(target string) *Node {
	blob := Blob(int64(len(target)))
	blob.Write([]byte(target))
	return Leaf(Link, blob)
}

// object returns a hash that has been fed the header of a git object.
func object(kind string, size int64) hash.Hash {
	h := sha1.New()
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	return h
}

// Hash returns a directory's hash in hex.
func (n *Node) Hash() string {
	n.computeSum()
	return hex.EncodeToString(n.sum[:])
}

// computeSum hashes a directory and all those in it. It reports whether there is
// a file beneath it, without which git leaves a directory out.
func (n *Node) computeSum() (hasFiles bool) {
	var names []string
	for name, child := range n.Children {
		if name == ".git" {
			continue
		}
		if child.Mode != Directory || child.computeSum() {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(n.sortKey(a), n.sortKey(b)) })

	var listing []byte
	for _, name := range names {
		child := n.Children[name]
		listing = fmt.Appendf(listing, "%o %s\x00", child.Mode, name)
		listing = append(listing, child.sum[:]...)
	}
	h := object("tree", int64(len(listing)))
	h.Write(listing)
	h.Sum(n.sum[:0])
	return len(names) > 0
}

// sortKey gives git's order, in which a directory's name ends in a slash.
func (n *Node) sortKey(child string) string {
	if n.Children[child].Mode == Directory {
		return child + "/"
	}
	return child
}

// Dir reads a directory from disk.
func Dir(ctx context.Context, dir string) (*Node, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	n := NewDirectory()
	for _, e := range entries {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		child, err := readEntry(ctx, filepath.Join(dir, e.Name()), e.Type())
		if err != nil {
			return nil, err
		}
		n.Children[e.Name()] = child
	}
	return n, nil
}

func readEntry(ctx context.Context, path string, kind fs.FileMode) (*Node, error) {
	switch {
	case kind.IsDir():
		return Dir(ctx, path)
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return Symlink(target), err
	case !kind.IsRegular():
		// A FIFO or a device is never opened. Its sum of zeros matches no file's.
		return &Node{Mode: File}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	blob := Blob(info.Size())
	_, err = io.Copy(blob, f)
	return Leaf(FileMode(info.Mode()), blob), err
}
