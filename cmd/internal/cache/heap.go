package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

// A pointer in the heap has its kind in the top 3 bits and an offset in the
// rest. See RefTags in Julia's src/staticdata.c.
const (
	kindShift    = 61
	kindObject   = 0 // the offset is in bytes, into heap.objects
	kindConstant = 1 // the offset is in words, into heap.constants
)

// The words of a Dict, as base/dict.jl orders its fields.
const (
	dictKeys   = 1
	dictValues = 2
	dictCount  = 4
	dictWords  = 8
)

// maxSlots bounds the tables that are looked at. A platform has about ten tags
// in 16 or 64 slots.
const maxSlots = 256

// heap is the serialized objects of a package. It is searched by following
// pointers: the strings alone mislead, since a JLL holds every version it knows.
type heap struct {
	julia     juliaVersion
	objects   []byte
	constants []byte
}

// findHeap returns the heap that belongs to a header, out of the .ji file or
// its native image. In an image it follows a copy of the preamble, so there is
// no need to parse ELF.
func findHeap(data []byte, h *header) (*heap, error) {
	if !h.hasImage {
		return parseHeap(data, h.preamble)
	}
	// A preamble is about 100 bytes long.
	const preambleLimit = 512
	for {
		i := bytes.Index(data, []byte(magic))
		if i < 0 {
			return nil, errors.New("its native image holds no heap")
		}
		data = data[i:]
		p, err := parsePreamble(&cursor{data: data[:min(len(data), preambleLimit)]})
		if err == nil && p.inImage && p.checksum == h.checksum {
			return parseHeap(data, p)
		}
		data = data[len(magic):]
	}
}

func parseHeap(data []byte, p preamble) (*heap, error) {
	if p.heapStart > p.heapEnd || p.heapEnd > uint64(len(data)) {
		return nil, errors.New("its heap is cut off")
	}
	data = data[p.heapStart:p.heapEnd]
	if checksum(data) != uint32(p.checksum) {
		return nil, errors.New("the checksum of its heap is wrong")
	}
	return splitHeap(data, p.julia)
}

// splitHeap finds the first two sections. Each follows its length, and the
// second is aligned to 64 bytes.
func splitHeap(data []byte, julia juliaVersion) (*heap, error) {
	c := &cursor{data: data}
	c.bytes(c.number(8))
	objects := data[:c.offset] // Offsets into the objects count the length too.

	constantsSize := c.number(8)
	c.bytes(uint64(-c.offset & 63))
	constants := c.bytes(constantsSize)
	if c.short {
		return nil, errors.New("its heap has an unknown layout")
	}
	return &heap{julia: julia, objects: objects, constants: constants}, nil
}

// platforms returns the tags of every Platform that has a cuda tag.
func (h *heap) platforms() []map[string]string {
	var found []map[string]string
	for offset := 0; offset+dictWords*8 <= len(h.objects); offset += 8 {
		tags := h.dict(h.objects[offset:])
		if tags["cuda"] != "" && tags["julia_version"] != "" {
			found = append(found, tags)
		}
	}
	return found
}

// dict reads object as a Dict of strings. It returns nil if it cannot be one.
func (h *heap) dict(object []byte) map[string]string {
	count := word(object, dictCount)
	if count == 0 || count > maxSlots {
		return nil
	}
	keys := h.slots(word(object, dictKeys))
	values := h.slots(word(object, dictValues))
	if len(keys) == 0 || len(keys) != len(values) {
		return nil
	}

	entries := map[string]string{}
	var used uint64
	for slot := range len(keys) / 8 {
		if key := word(keys, slot); key != 0 {
			used++
			entries[h.text(key)] = h.text(word(values, slot))
		}
	}
	if used != count {
		return nil
	}
	return entries
}

// slots returns the pointers in one of a Dict's arrays, whose length is a power of two.
func (h *heap) slots(pointer uint64) []byte {
	array := h.object(pointer, 2)
	if array == nil {
		return nil
	}
	data, length := word(array, 0), word(array, 1)
	if h.julia.lengthFirst() {
		data, length = length, data
	}
	if bits.OnesCount64(length) != 1 || length > maxSlots {
		return nil
	}
	return h.object(data, length)
}

// object returns the words that a pointer leads to, or nil.
func (h *heap) object(pointer, words uint64) []byte {
	if pointer>>kindShift != kindObject || pointer+words*8 > uint64(len(h.objects)) {
		return nil
	}
	return h.objects[pointer : pointer+words*8]
}

// text returns the short string that a pointer leads to, or "". It lies among
// the constants, as its length, its bytes and a NUL.
func (h *heap) text(pointer uint64) string {
	const longestTag = 64

	index := pointer & (1<<kindShift - 1)
	if pointer>>kindShift != kindConstant || index >= uint64(len(h.constants)/8) {
		return ""
	}
	c := &cursor{data: h.constants, offset: int(index) * 8}
	length := c.number(8)
	if length > longestTag {
		return ""
	}
	text := c.bytes(length)
	if c.number(1) != 0 || c.short {
		return ""
	}
	return string(text)
}

func word(data []byte, index int) uint64 {
	return binary.LittleEndian.Uint64(data[index*8:])
}
