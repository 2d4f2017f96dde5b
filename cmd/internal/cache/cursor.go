package cache

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// cursor reads the little-endian, unpadded fields of a cache file. Once it has
// run out of data, every read returns zero, which also ends every list.
type cursor struct {
	data   []byte
	offset int
	short  bool
}

func (c *cursor) bytes(n uint64) []byte {
	if c.short || n > uint64(len(c.data)-c.offset) {
		c.short = true
		return nil
	}
	field := c.data[c.offset : c.offset+int(n)]
	c.offset += int(n)
	return field
}

// number reads an unsigned number of up to 8 bytes.
func (c *cursor) number(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], c.bytes(size))
	return binary.LittleEndian.Uint64(padded[:])
}

// text reads a string that follows its 32-bit length.
func (c *cursor) text() string {
	return string(c.bytes(c.number(4)))
}

// terminatedText reads a string that ends in NUL.
func (c *cursor) terminatedText() string {
	text, _, _ := bytes.Cut(c.data[c.offset:], []byte{0})
	c.bytes(uint64(len(text)) + 1)
	return string(text)
}

// list yields the string that starts each item of a list. The caller reads the
// rest of the item. An empty string ends the list.
func (c *cursor) list(yield func(string) bool) {
	for {
		text := c.text()
		if text == "" || !yield(text) {
			return
		}
	}
}

func (c *cursor) uuid() string {
	high := c.number(8)
	low := c.number(8)
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", high>>32, uint16(high>>16), uint16(high), low>>48, low&(1<<48-1))
}
