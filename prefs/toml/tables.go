package toml

import (
	"slices"
	"strconv"
)

// SetBool gives the key at path, which is in a table, a Boolean value.
func (d *Doc) SetBool(path []string, value bool) error {
	text := strconv.FormatBool(value)
	return d.put(path, text, "", &Node{Kind: Bool, Text: text})
}

// SetStrings makes the array at path hold these items and no others. The comments between its elements stay.
func (d *Doc) SetStrings(path, items []string) error {
	for _, item := range items {
		if err := d.Include(path, item); err != nil {
			return err
		}
	}
	for _, item := range d.Root.Get(path...).Strings() {
		if slices.Contains(items, item) {
			continue
		}
		if err := d.Exclude(path, item); err != nil {
			return err
		}
	}
	return nil
}

// DeleteAll is [Doc.Delete] for a key that may be a table with members.
func (d *Doc) DeleteAll(path []string) error {
	if n := d.Root.Get(path...); n != nil && n.form != literal {
		for _, member := range n.Members() {
			if err := d.DeleteAll(slices.Concat(path, []string{member.Key})); err != nil {
				return err
			}
		}
	}
	return d.Delete(path)
}
