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

func object(kind string, size int64) hash.Hash {
	h := sha1.New()
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	return h
}

// Hash returns a directory's hash in hex.
func (n *Node) Hash() string {
	n.settle()
	return hex.EncodeToString(n.sum[:])
}

// settle computes a directory's sum, and reports whether git would keep it.
func (n *Node) settle() bool {
	type entry struct{ order, name string }
	var entries []entry
	for name, child := range n.Children {
		if child.Mode != Directory && name != ".git" {
			entries = append(entries, entry{name, name})
		} else if name != ".git" && child.settle() {
			entries = append(entries, entry{name + "/", name})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	var body []byte
	for _, e := range entries {
		child := n.Children[e.name]
		body = append(fmt.Appendf(body, "%o %s\x00", child.Mode, e.name), child.sum[:]...)
	}
	h := object("tree", int64(len(body)))
	h.Write(body)
	h.Sum(n.sum[:0])
	return len(entries) > 0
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
		if n.Children[e.Name()], err = read(ctx, filepath.Join(dir, e.Name()), e.Type()); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func read(ctx context.Context, path string, kind fs.FileMode) (*Node, error) {
	switch {
	case kind.IsDir():
		return Dir(ctx, path)
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return Symlink(target), err
	case !kind.IsRegular():
		return &Node{Mode: File}, nil // never opened, and its sum matches no file's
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
